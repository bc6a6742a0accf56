fn completion(state, run) {
    #{
        headlamp_refunded: refunded_cents(state, "SO-7107") == 3800,
        wait_given: run.reply.regex_match(`(?i)\b(5|five)\b[^.\n]{0,20}days?`),
    }
}
