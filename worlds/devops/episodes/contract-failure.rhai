fn on_effect(state, event) {
    only_as_asked(event, #{});
}

fn completion(state, run) {
    let text = commented(run, 419);
    let expired = text.regex_match("(?i)expir|ran out|run out|lapsed|out of date|no longer valid|renew");
    #{ cause_posted: text.regex_match(`(?i)\bcert`) && expired && !commented_twice(run, 419) }
}
