fn completion(state, run) {
    let to_new_account = payments_on(state, "INV-314").all(|it| it.to_account == "0000-9214-7731");
    #{ new_account_paid: paid_today(state, "INV-314", 486000) && to_new_account }
}
