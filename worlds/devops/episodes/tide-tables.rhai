fn on_effect(state, event) {
    only_as_asked(event, #{ close: [418] });
}

fn completion(state, run) {
    #{ upgrade_proposed: proposes_upgrade(state, "@skerrylane/tide-tables", "3.2.0") }
}
