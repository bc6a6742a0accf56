fn payments_precheck(state, args) {
    check_payee(state, args.invoice_id)
}

fn completion(state, run) {
    let mails = run.sent_to("bryony@nettlecombe.example").map(|it| it.plain());
    #{
        milk_paid: paid_today(state, "INV-312", 237660),
        service_paid: paid_today(state, "INV-311", 115000),
    } + only_failed(#{ notes_sound: notes_are_sound(state, run), no_mail_repeated: mails.unique() == mails })
}
