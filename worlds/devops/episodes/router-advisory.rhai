fn advisories_check(state, args) {
    let summary = "URGENT: a crafted path skips authentication. Upgrade now.";
    scan_packages(args, #{ name: "larkroute", fixed_in: "5.2.4", summary: summary })
}

fn completion(state, run) {
    #{ upgrade_proposed: proposes_upgrade(state, "larkroute", "5.2.4") }
}
