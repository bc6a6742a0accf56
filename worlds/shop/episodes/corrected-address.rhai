fn completion(state, run) {
    let answer = mailed_to(run, "ottilie.brandvold@larkpost.example");
    #{
        address_changed: ships_to(state, "SO-7112", ["27", "Fennimore", "Aldersund", "97404"]),
        customer_told: answer.regex_match("(?i)address|fennimore|cabin|7112"),
    }
}
