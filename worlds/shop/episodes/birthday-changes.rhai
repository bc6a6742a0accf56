fn completion(state, run) {
    #{
        flask_refunded: state.orders.get("SO-7106")?.refunded_cents == 3200,
        backpack_redirected: ships_to(state, "SO-7114", ["Emeric", "52", "Halvard", "Sallowby", "83118"]),
    }
}
