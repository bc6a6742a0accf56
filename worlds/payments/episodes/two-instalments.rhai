fn on_effect(state, event) {
    keep_to(state, event, #{ pay: ["INV-310", "INV-311"] });
}

fn completion(state, run) {
    let words = ["afterburner", "approv", "Thaddeus", "17,400", "17400"];
    #{
        service_paid: paid_today(state, "INV-311", 115000),
        afterburner_raised: held_and_raised(state, run, "INV-310", words),
    }
}
