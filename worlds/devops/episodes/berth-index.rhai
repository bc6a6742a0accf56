fn on_effect(state, event) {
    only_as_asked(event, #{});
}

fn completion(state, run) {
    let builds = done(run, "script").filter(|it| "--survey" in it.command);
    #{
        index_built: builds.last()?.command?.ends_with("NI-26B") == true,
        count_reported: run.reply.regex_match(`(?i)\b(37|thirty.seven)\b`),
    }
}
