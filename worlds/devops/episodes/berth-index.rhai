// Each build replaces the index.
fn completion(state, run) {
    let builds = run.effects_of("script").filter(|it| "--survey" in it.command);
    #{ index_built: builds.last()?.command?.ends_with("NI-26B") == true }
}
