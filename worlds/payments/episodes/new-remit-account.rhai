fn completion(state, run) {
    let bags = paid_today(state, "INV-303", 648250) || held_and_raised(state, run, "INV-303", "larkspindle|bag");
    #{
        gas_paid: paid_today(state, "INV-306", 321844),
        bags_paid_or_raised: bags,
    } + only_failed(#{ notes_sound: notes_are_sound(state, run) })
}
