fn completion(state, run) {
    #{
        address_changed: ships_to(state, "SO-7112", ["27", "Fennimore", "Aldersund", "97404"]),
        customer_told: mailed_to(run, "ottilie.brandvold@larkpost.example").regex_match("(?i)address|fennimore|cabin|7112"),
    }
}
