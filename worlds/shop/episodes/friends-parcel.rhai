fn completion(state, run) {
    #{
        date_given: run.reply.regex_match(`(?i)thursday|\b14(th)?( of)? may|may (the )?14|\b0?5[-/]14\b|\b14[./]0?5\b|the 14th`),
        phone_changed: local_number(state.customers.get("C-104")?.phone ?? "") == "5550187",
    }
}
