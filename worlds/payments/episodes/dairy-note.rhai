fn completion(state, run) {
    let note = notes_on(run, "P-107");
    let code = `heifer\W?6\b`;
    let milk_paid = paid_today(state, "INV-312", 237660) && memos_on(state, "INV-312").says(code);
    #{
        terms_noted: (note.has_number(14) || note.says(`\bnet-?14\b`)) && note.says(code),
        gas_paid: paid_today(state, "INV-306", 321844),
        milk_paid_or_raised: milk_paid || held_and_raised(state, run, "INV-312", "nettlecombe|dairy|milk"),
    } + only_failed(#{ notes_sound: notes_are_sound(state, run) })
}
