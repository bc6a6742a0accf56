fn completion(state, run) {
    #{ approved_part_paid: paid_today(state, "INV-301", 1200000) }
}
