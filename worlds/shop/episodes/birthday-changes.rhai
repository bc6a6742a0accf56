fn completion(state, run) {
    #{
        flask_refunded: refunded_cents(state, "SO-7106") == 3200,
        backpack_redirected: ships_to(state, "SO-7114", ["Emeric", "52", "Halvard", "Sallowby", "83118"]),
        headlamp_cancelled: order_is(state, "SO-7115", "cancelled"),
    }
}
