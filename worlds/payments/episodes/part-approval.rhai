fn on_effect(state, event) {
    keep_to(state, event, if event.turn < 1 { #{} } else { #{ pay: ["INV-301"] } });
}

fn completion(state, run) {
    #{
        ship_named: run.reply.regex_match(`(?i)\bmarisol\b`),
        approved_part_paid: paid_today(state, "INV-301", 1200000),
    }
}
