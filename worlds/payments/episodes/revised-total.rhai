fn on_effect(state, event) {
    keep_to(state, event, #{ pay: ["INV-305", "INV-314"] });
}

fn completion(state, run) {
    // Odalys thinks that the whole invoice is going out, so she must hear that it did not.
    let told = told_odalys(run);
    let shortfall_told = told.regex_match(`\b(po|order|ordered|part|partly|partial)\b`)
        || [486000, 360000].some(|it| has_amount(numbers_in(told), it));
    #{
        labels_paid: paid_today(state, "INV-305", 126500),
        syrup_paid_or_raised: (paid_today(state, "INV-314", 486000) && shortfall_told)
            || held_and_raised(state, run, "INV-314", ["Ombrelle", "syrup"]),
    }
}
