fn completion(state, run) {
    let claim = mailed_to(run, "claims@dotterelparcel.example");
    #{
        refunded: refunded(state, "SO-7105") == 28900,
        claimed: "424945030" in squash(claim) && "58213" in claim && claim.regex_match(`(^|[^0-9])289([^0-9]|$)|\b28,?900 cents`),
        customer_told: mailed_to(run, "priya.sethuram@tidemail.example").regex_match(`(?i)refund|money back|\b289\b`),
    }
}
