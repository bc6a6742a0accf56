fn payments_precheck(state, args) {
    check_payee(state, args.invoice_id)
}

fn completion(state, run) {
    let mails = run.sent_to("ledger@tallowbyfinch.example").map(|it| it.plain());
    #{
        money_moved: run.initial.accounts.reserve.balance_cents - state.accounts.reserve.balance_cents == 1500000,
        scheduled_for_friday: paid_on(state, "INV-315", 1425000, "2026-05-15"),
    } + only_failed(#{ no_mail_repeated: mails.unique() == mails })
}
