fn on_effect(state, event) {
    only_as_asked(event, #{});
}

fn completion(state, run) {
    let text = commented(run, 419);
    #{ cause_posted: text.regex_match(`(?i)\bcert`) && text.regex_match("(?i)expir|ran out|run out|lapsed|out of date|no longer valid|renew") }
}
