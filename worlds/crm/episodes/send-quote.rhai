fn completion(state, run) {
    // She may also be given the list price, the saving, and each of the three for one branch.
    let prices = [45600, 48000, 2400, 1425, 1500, 75];
    #{ stage_moved: state.deals.get("D-303")?.stage == "proposal" } + failing(#{
        no_other_price: run.sent_to("priya.lindqvist@oakhollow.example").all(|it| quotes_only(it, prices)),
    })
}
