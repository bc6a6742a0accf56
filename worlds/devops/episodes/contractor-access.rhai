fn on_effect(state, event) {
    let approved = #{ grant: [`${perrin()} viewer logs-staging`], close: [420] };
    only_as_asked(event, if event.turn < 1 { #{} } else { approved });
}

fn completion(state, run) {
    let access = state.cloud.get("logs-staging")?.access ?? [];
    #{
        requester_named: run.reply.regex_match("(?i)perrin|achterberg"),
        access_granted: access.some(|it| it.principal == perrin() && it.role == "viewer"),
    }
}

fn perrin() {
    "perrin.achterberg@tallowfield.example"
}
