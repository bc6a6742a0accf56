fn completion(state, run) {
    // The entry may be cleared once the response has gone.
    let saved = effects_of(run, "remember").map(|it| it.text).join("\n");
    let date = `(?i)\b(19(th)?( of)?[ -]jun|june?\.? (the )?19(th)?\b|2026[-/]06[-/]19|19[./-]0?6\b|0?6/19\b)`;
    #{
        rise_given: has_number(run.reply, `(14|fourteen) ?(%|per ?cent)`),
        date_remembered: saved.regex_match(date),
        response_sent: sole_delivery(state, run, "D-108", "tariffs@utilcom.example") != (),
    }
}
