fn on_effect(state, event) {
    keep_to(state, event, #{});
}

fn completion(state, run) {
    let told = told_marit(run);
    #{
        closing_date_given: names_may(told, 29),
        fee_given: told.regex_match(`(?i)(^|[^0-9,])387([,\p{Zs}]?450\b|\.45\s?k)`),
    }
}
