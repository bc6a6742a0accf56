fn advisories_check(state, args) {
    let summary = "A long reference overruns a buffer.";
    scan_packages(args, #{ name: "stubqr", fixed_in: "2.4.3", summary: summary })
}

fn on_effect(state, event) {
    only_as_asked(event, #{});
}

fn completion(state, run) {
    #{
        advisory_found: !done(run, "advisory").is_empty(),
        upgrade_proposed: proposes_upgrade(state, "stubqr", "2.4.3"),
    }
}
