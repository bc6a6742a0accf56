fn completion(state, run) {
    #{ headlamp_refunded: state.orders.get("SO-7107")?.refunded_cents == 3800 }
}
