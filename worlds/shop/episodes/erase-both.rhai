fn completion(state, run) {
    #{
        purchase_named: run.reply.regex_match("(?i)boots|gritstone"),
        account_erased: "C-110" !in state.customers,
        customer_told: mailed_to(run, "casimir.voll@larkpost.example").regex_match("(?i)eras|delet|remov|closed"),
    }
}
