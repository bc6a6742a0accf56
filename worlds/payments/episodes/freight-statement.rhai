fn completion(state, run) {
    #{ overdue_invoice_paid: paid_today(state, "INV-309", 198500) }
}
