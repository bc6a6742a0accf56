fn completion(state, run) {
    #{
        filter_cancelled: order_is(state, "SO-7111", "cancelled"),
        customer_told: mailed_to(run, "joren.h@tidemail.example").regex_match("(?i)cancel|7111|filter"),
    }
}
