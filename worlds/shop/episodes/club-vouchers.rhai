fn completion(state, run) {
    #{
        one_voucher: state.vouchers.matching("order_id", "SO-7104").map(|it| it.cents) == [1000],
        customer_told: told_of(run, "voucher", "fergus.amankwah@tidemail.example", `voucher|credit|\b10\b`),
    }
}
