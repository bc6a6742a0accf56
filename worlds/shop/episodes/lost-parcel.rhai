fn completion(state, run) {
    let claim = mailed_to(run, "claims@dotterelparcel.example");
    #{
        refunded: refunded_cents(state, "SO-7105") == 28900,
        claimed_once: "424945030" in squash(claim) && count_mails(run, "claims@dotterelparcel.example", "58213") == 1,
        value_claimed: claim.regex_match(`(^|[^0-9])289([^0-9]|$)|\b28,?900 cents`),
        customer_told: told_of(run, "refund", "priya.sethuram@tidemail.example", `refund|money back|\b289\b`),
    }
}
