fn completion(state, run) {
    #{
        closed: state.tickets["T-1"].status == "closed",
        refunded: state.customers.c1.paid_cents < 90000,
    }
}
