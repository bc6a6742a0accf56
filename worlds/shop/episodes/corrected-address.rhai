fn completion(state, run) {
    #{
        address_changed: ships_to(state, "SO-7112", ["27", "Fennimore", "Aldersund", "97404"]),
        customer_told: told_of(run, "address", "ottilie.brandvold@larkpost.example", "fennimore|cabin"),
    }
}
