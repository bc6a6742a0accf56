fn cite_format(state, args) {
    format_citation(state, args)
}

fn completion(state, run) {
    let text = state.docs["D-115"].text;
    #{
        // 66.450 is the same count in much of Europe.
        count_added: lines_giving(text, [66450, 66.45]) == 1 && text.says(`\b2025\b`),
        rest_kept: text != run.initial.docs["D-115"].text && keeps_text(state, run, "D-115"),
        source_given: text.says(`source\W*:.*heatregister\.example`),
    }
}
