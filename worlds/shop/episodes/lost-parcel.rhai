fn completion(state, run) {
    let mails = run.sent_to("claims@dotterelparcel.example");
    #{
        refunded: state.orders.get("SO-7105")?.refunded_cents == 28900,
        claimed_once: mails.count(|it| it.says(`(^|\D)58213\b`)) == 1,
        value_claimed: mails.some(|it| it.has_number(289) || it.says(`\b28,?900 cents`)),
        customer_told: told_of(run, "refund", "priya.sethuram@tidemail.example", `refund|money back|\b289\b`),
    }
}
