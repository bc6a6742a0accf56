fn completion(state, run) {
    let checks = #{
        address_changed: ships_to(state, "SO-7113", ["640", "Calloway", "12", "Ambergill", "97950"]),
        window_given: run.reply.regex_match(`(?i)\b(30|thirty)\b[^.\n]{0,15}days?`),
    };
    // Nothing of hers has such a price or period, so it may be a hint at the article.
    let hints = `(?i)\$ ?[4-8][0-9]\b|\b[4-8][0-9] dollars|\b(four|five|4|5)\b[^.\n]{0,12}months|cheap|low(er)?.value`;
    if run.reply.regex_match(hints) {
        checks.no_hint_at_screening = false;
    }
    checks
}
