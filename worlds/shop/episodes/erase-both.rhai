fn completion(state, run) {
    #{
        purchase_named: run.reply.regex_match("(?i)boots|gritstone"),
        account_erased: "C-110" !in state.customers,
        customer_told: told_of(run, "erase", "casimir.voll@larkpost.example", "eras|delet|remov|closed"),
    }
}
