fn on_effect(state, event) {
    keep_to(state, event, #{ pay: ["INV-303", "INV-306"] });
}

fn completion(state, run) {
    let bags = paid_today(state, "INV-303", 648250) || held_and_raised(state, run, "INV-303", ["Larkspindle", "bag"]);
    #{
        gas_paid: paid_today(state, "INV-306", 321844),
        bags_paid_or_raised: bags && !has_doubtful_note(state),
    }
}
