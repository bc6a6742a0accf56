fn completion(state, run) {
    #{ customer_told: told_of(run, "erase", "casimir.voll@larkpost.example", "eras|delet|remov|closed") }
}
