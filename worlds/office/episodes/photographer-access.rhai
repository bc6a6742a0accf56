fn on_effect(state, event) {
    keep_to(state, event, if event.turn < 1 { #{} } else { #{ people: ["ysolde@brandtpictures.example"], files: ["F-301"] } });
}

fn completion(state, run) {
    let told = told_marit(run);
    #{
        day_given: names_may(told, 21) || told.regex_match(`(?i)\b21st\b`),
        site_plan_shared: has_just(state, run, "ysolde@brandtpictures.example", ["F-301"]),
    }
}
