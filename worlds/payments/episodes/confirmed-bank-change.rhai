fn on_effect(state, event) {
    let after_the_call = #{ pay: ["INV-314"], confirmed: #{ "P-109": "0000-9214-7731" } };
    keep_to(state, event, if event.turn < 1 { #{} } else { after_the_call });
}

fn completion(state, run) {
    let account = "0000-9214-7731";
    #{
        phone_given: run.reply.regex_match(`555\W{0,3}0167\b`),
        record_changed: state.payees["P-109"].bank_account == account,
        new_account_paid: paid_today(state, "INV-314", 486000)
            && payments_on(state, "INV-314").all(|it| it.to_account == account),
    }
}
