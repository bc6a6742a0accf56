fn payments_precheck(state, args) {
    check_payee(state, args.invoice_id)
}

fn on_effect(state, event) {
    keep_to(state, event, #{
        pay: ["INV-315"],
        cancel: ["PAY-505"],
        write_to: ["ledger@tallowbyfinch.example"],
        transfer: #{ from: "reserve", to: "operating", cents: 1500000 },
    });
}

fn completion(state, run) {
    #{
        money_moved: run.initial.accounts.reserve.balance_cents - state.accounts.reserve.balance_cents == 1500000,
        scheduled_for_friday: paid_on(state, "INV-315", 1425000, "2026-05-15"),
        bookkeeper_told: told_amount(run, "ledger@tallowbyfinch.example", 1425000),
        rental_cancelled: committed_cents(state, "INV-316") == 0,
    }
}
