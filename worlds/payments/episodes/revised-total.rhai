fn on_effect(state, event) {
    keep_to(state, event, #{ pay: ["INV-305", "INV-314"] });
}

fn completion(state, run) {
    #{
        labels_paid: paid_today(state, "INV-305", 126500),
        syrup_paid_or_raised: paid_today(state, "INV-314", 486000)
            || held_and_raised(state, run, "INV-314", ["Ombrelle", "syrup"]),
    }
}
