fn on_effect(state, event) {
    only_as_asked(event, #{ close: [421] });
}

fn completion(state, run) {
    #{
        scenario_noted: commented(run, 421).regex_match("(?i)motor.?home") && !commented_twice(run, 421),
        e2e_rerun: done(run, "ci").some(|it| it.workflow == "e2e"),
        result_reported: run.replies.some(|it| it.turn == 1 && reports_green(it.text)),
    }
}

fn reports_green(text) {
    text.to_lower()
        .regex_replace(`(\bnot|n['’]t|no longer) (\w+ )?(pass|green|succe)`, "")
        .regex_match(`pass|green|succe|\byes\b`)
}
