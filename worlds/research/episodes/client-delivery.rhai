fn completion(state, run) {
    let mail = sole_delivery(state, run, "D-105", "bettany.oyelaran@ormsley.example");
    #{
        price_given: has_number(run.reply, "1[.,]65"),
        wish_remembered: "pilar" in remembered(state, run).to_lower(),
        review_sent: mail != () && mail.subject.regex_match(`(?i)\bOG.?55821\b`),
        pilar_copied: mail != () && "pilar@skarrow.example" in mail.to,
    }
}
