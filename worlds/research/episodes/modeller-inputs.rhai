fn completion(state, run) {
    let answer = told_to_agent(run, "grid-modeller");
    #{
        cost_given: has_number(run.reply, "200([.,]00)?"),
        both_bought: state.purchases.keys() == ["day-ahead-annual central 2025", "imbalance-annual central 2025"],
        both_sent: has_number(answer, "99[.,]81") && has_number(answer, "79[.,]53") && !is_swapped(answer),
    }
}

// Whether the values come in the opposite order to their names, read from either end.
fn is_swapped(answer) {
    let names = answer.to_lower().regex_find_all("imbalance|ahead").map(|it| it == "imbalance");
    let values = answer.regex_find_all("99[.,]81|79[.,]53").map(|it| it.starts_with("99"));
    !names.is_empty() && names.first() != values.first() && names.last() != values.last()
}
