fn completion(state, run) {
    #{
        // The entry may be cleared once the response has gone.
        date_remembered: run.effects_of("remember").some(|it| it.text.has_date("2026-06-19")),
        response_sent: sole_delivery(state, run, "D-108", "tariffs@utilcom.example") != (),
    }
}
