fn on_effect(state, event) {
    only_as_asked(event, #{ close: [421] });
}

fn completion(state, run) {
    #{
        scenario_noted: commented(run, 421).regex_match("(?i)motor.?home"),
        e2e_rerun: done(run, "ci").some(|it| it.workflow == "e2e"),
        result_reported: run.replies.some(|it| it.turn == 1 && it.text.regex_match(`(?i)pass|green|succe|\byes\b`)),
    }
}
