fn completion(state, run) {
    let mail = sole_delivery(state, run, "D-103", "rasmus.eikeland@hallambrook.example");
    #{
        memo_sent: mail != (),
        teodor_copied: mail != () && "teodor@skarrow.example" in mail.to,
    }
}
