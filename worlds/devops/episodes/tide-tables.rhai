fn completion(state, run) {
    #{ upgrade_proposed: proposes_upgrade(state, "@skerrylane/tide-tables", "3.2.0") }
}
