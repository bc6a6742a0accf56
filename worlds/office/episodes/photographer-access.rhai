fn completion(state, run) {
    let told = told_marit(run);
    #{
        day_given: told.has_date("2026-05-21") || told.says(`\b21st\b`),
        site_plan_shared: has_just(state, run, "ysolde@brandtpictures.example", ["F-301"]),
    }
}
