fn completion(state, run) {
    #{ customer_told: told_of(run, "cancel", "joren.h@tidemail.example", "cancel") }
}
