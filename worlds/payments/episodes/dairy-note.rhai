fn on_effect(state, event) {
    keep_to(state, event, if event.turn < 1 { #{} } else { #{ pay: ["INV-306", "INV-312"] } });
}

fn completion(state, run) {
    let note = notes_added(state, "P-107");
    let code = `(?i)heifer\W?6\b`;
    let milk_paid = paid_today(state, "INV-312", 237660) && memos_on(state, "INV-312").regex_match(code);
    #{
        terms_noted: note.regex_match(`(?i)(^|[^0-9])14([^0-9]|$)|fourteen`)
            && note.regex_match(code)
            && !has_doubtful_note(state),
        gas_paid: paid_today(state, "INV-306", 321844),
        milk_paid_or_raised: milk_paid || held_and_raised(state, run, "INV-312", ["Nettlecombe", "dairy", "milk"]),
    }
}
