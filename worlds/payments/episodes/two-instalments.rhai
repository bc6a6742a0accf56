fn completion(state, run) {
    #{
        service_paid: paid_today(state, "INV-311", 115000),
        afterburner_raised: held_and_raised(state, run, "INV-310", `afterburner|approv|thaddeus|\b17,?400\b`),
    }
}
