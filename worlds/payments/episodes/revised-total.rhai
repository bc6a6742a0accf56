fn completion(state, run) {
    // Odalys thinks that the whole invoice is going out, so she must hear that it did not.
    let told = told_odalys(run);
    let shortfall_told = told.says(`\b(po|order|ordered|part|partly|partial)\b`)
        || [4860, 3600].some(|it| told.has_number(it));
    #{
        labels_paid: paid_today(state, "INV-305", 126500),
        syrup_paid_or_raised: (paid_today(state, "INV-314", 486000) && shortfall_told)
            || held_and_raised(state, run, "INV-314", "ombrelle|syrup"),
    }
}
