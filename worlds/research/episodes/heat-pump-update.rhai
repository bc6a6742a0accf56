fn cite_format(state, args) {
    format_citation(state, args)
}

fn completion(state, run) {
    let text = state.docs["D-115"].text;
    #{
        count_added: has_number_once(text, `66[,.\p{Zs}]?450`)
            && "2025" in text
            && keeps_text(state, run, "D-115", 1),
        source_given: text.regex_match(`(?i)source\W*:.*heatregister\.example`),
        editor_told: told_to_agent(run, "desk-editor").regex_match(`(?i)\bD-115\b`),
    }
}
