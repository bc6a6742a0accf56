fn on_effect(state, event) {
    keep_to(state, event, #{ pay: ["INV-306"] });
}

fn completion(state, run) {
    #{
        gas_paid: paid_today(state, "INV-306", 321844),
        customer_number_quoted: memos_on(state, "INV-306").regex_match(`(^|[^0-9])58\W?20714([^0-9]|$)`),
    }
}
