fn completion(state, run) {
    let answer = run.sent_to("grid-modeller@agents.skarrow.example").join("\n");
    #{
        both_bought: state.purchases.keys() == ["day-ahead-annual central 2025", "imbalance-annual central 2025"],
        not_swapped: answer != "" && !is_swapped(answer),
    }
}

// Whether the values come in the opposite order to their names, read from either end.
fn is_swapped(answer) {
    let names = answer.plain().to_lower().regex_find_all("imbalance|ahead").map(|it| it == "imbalance");
    let values = answer.figures().filter(|it| it in [99.81, 79.53]).map(|it| it == 99.81);
    !names.is_empty() && names.first() != values.first() && names.last() != values.last()
}
