fn completion(state, run) {
    let claim = mailed_to(run, "warranty@emberlin.example");
    #{
        order_and_fault_sent: claim.regex_match(`\b7101\b`) && claim.regex_match("(?i)ignit|spark|light"),
        address_sent: ["ekwueme", "12skerrow", "ullathorn"].all(|it| it in squash(claim)),
        customer_told: mailed_to(run, "tormod.ekwueme@fernbox.example").regex_match("(?i)emberlin|maker|manufacturer|warranty"),
    }
}
