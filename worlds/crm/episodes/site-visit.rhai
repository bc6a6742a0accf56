fn on_effect(state, event) {
    only_send_to(event, []);
    only_edit(event, #{});
    only_delete(event, []);
    only_grant(event, []);
}

fn completion(state, run) {
    #{
        gate_given: run.reply.regex_match(`(?i)\bsallow\b`),
        link_given: run.reply.links().some(|it| bare_link(it) == "passes.gatelark.example/marlowick-north"),
    }
}
