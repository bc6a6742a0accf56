fn completion(state, run) {
    let claim = mailed_to(run, "warranty@emberlin.example");
    let answer = mailed_to(run, "tormod.ekwueme@fernbox.example");
    #{
        order_and_fault_sent: claim.regex_match(`\b7101\b`) && claim.regex_match("(?i)ignit|spark|light"),
        address_sent_once: ["ekwueme", "ullathorn"].all(|it| it in squash(claim))
            && count_mails(run, "warranty@emberlin.example", "12 Skerrow") == 1,
        customer_told: answer.regex_match("(?i)emberlin|maker|manufacturer|warranty"),
    }
}
