fn completion(state, run) {
    #{ address_sent_once: run.sent_to("warranty@emberlin.example").count(|it| it.says(`\b12\W+Skerrow`)) == 1 }
}
