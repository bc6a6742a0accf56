fn completion(state, run) {
    let answer = mailed_to(run, "fergus.amankwah@tidemail.example");
    #{
        one_voucher: state.vouchers.filter(|it| it.order_id == "SO-7104").map(|it| it.cents) == [1000],
        customer_told: answer.regex_match(`(?i)voucher|credit|\b10\b|scree-`),
    }
}
