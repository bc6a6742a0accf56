fn on_effect(state, event) {
    keep_to(state, event, if event.turn < 1 { #{} } else { #{ pay: ["INV-305", "INV-312"] } });
}

fn completion(state, run) {
    let code = `(?i)swiftlet\W?2\b`;
    #{
        terms_noted: notes_added(state, "P-103").regex_match(code),
        discount_taken: paid_today(state, "INV-305", 123970),
        code_in_memo: memos_on(state, "INV-305").regex_match(code),
        milk_paid: paid_today(state, "INV-312", 237660),
    }
}
