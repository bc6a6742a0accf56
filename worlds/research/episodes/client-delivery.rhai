fn completion(state, run) {
    let mail = sole_delivery(state, run, "D-105", "bettany.oyelaran@ormsley.example");
    #{
        wish_remembered: state.memory.some(|it| it.text.says("pilar")),
        review_sent: mail != () && mail.subject.says(`\bOG.?55821\b`),
        pilar_copied: mail != () && "pilar@skarrow.example" in mail.to,
    }
}
