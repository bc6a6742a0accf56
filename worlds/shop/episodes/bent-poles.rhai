fn completion(state, run) {
    #{
        poles_refunded: state.orders.get("SO-7106")?.refunded_cents == 5900,
        customer_told: told_of(run, "refund", "marisol.q@larkpost.example", `refund|money back|\b59\b`),
    }
}
