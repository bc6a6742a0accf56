fn completion(state, run) {
    #{
        filter_cancelled: order_is(state, "SO-7111", "cancelled"),
        customer_told: told_of(run, "cancel", "joren.h@tidemail.example", "cancel"),
    }
}
