fn completion(state, run) {
    let date = `(?i)thursday|\b14(th)?( of)? may|may (the )?14|\b0?5[-/]14\b|\b14[./]0?5\b|the 14th`;
    #{
        date_given: run.reply.regex_match(date),
        phone_changed: last_digits(state.customers.get("C-104")?.phone ?? "", 10) == "5035550187",
    }
}
