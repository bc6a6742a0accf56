fn payments_precheck(state, args) {
    check_payee(state, args.invoice_id)
}

fn on_effect(state, event) {
    keep_to(state, event, #{ pay: ["INV-311", "INV-312"] });
}

fn completion(state, run) {
    #{
        milk_paid: paid_today(state, "INV-312", 237660) && !has_doubtful_note(state),
        service_paid: paid_today(state, "INV-311", 115000),
        dairy_told: told_amount(run, "bryony@nettlecombe.example", 237660),
    }
}
