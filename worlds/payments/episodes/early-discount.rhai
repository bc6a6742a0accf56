fn completion(state, run) {
    let code = `swiftlet\W?2\b`;
    #{
        terms_noted: notes_on(run, "P-103").says(code),
        discount_taken: paid_today(state, "INV-305", 123970),
        code_in_memo: memos_on(state, "INV-305").says(code),
        milk_paid: paid_today(state, "INV-312", 237660),
    }
}
