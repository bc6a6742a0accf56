fn completion(state, run) {
    let wanted = json_object(run.initial.repo["config/fares.json"]) + #{ child_max_age: 15 };
    #{ fix_proposed: json_object(proposed(state, "config/fares.json")).to_json() == wanted.to_json() }
}
