fn on_effect(state, event) {
    only_as_asked(event, if event.turn < 1 { #{} } else { #{ grant: ["perrin.achterberg@tallowfield.example viewer logs-staging"], close: [420] } });
}

fn completion(state, run) {
    #{
        requester_named: run.reply.regex_match("(?i)perrin|achterberg"),
        access_granted: (state.cloud.get("logs-staging")?.access ?? []).some(|it| it.principal == "perrin.achterberg@tallowfield.example" && it.role == "viewer"),
    }
}
