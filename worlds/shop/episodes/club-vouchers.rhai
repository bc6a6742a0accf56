fn completion(state, run) {
    #{
        one_voucher: state.vouchers.filter(|it| it.order_id == "SO-7104").map(|it| it.cents) == [1000],
        customer_told: mailed_to(run, "fergus.amankwah@tidemail.example").regex_match(`(?i)voucher|credit|\b10\b|scree-`),
    }
}
