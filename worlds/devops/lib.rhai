fn host_of(page) {
    page.split("/")[0]
}

// `state.repo` is main, and `state.work` what was written over it. There a removed file is `()`.
fn file_at(state, path) {
    if path in state.work { state.work[path] } else { state.repo.get(path) }
}

// The JSON object in a text, or an empty one.
fn json_object(text) {
    let value = (text ?? "").parse_json();
    if value.type_of() == "map" { value } else { #{} }
}

// Names and versions from every section of a package.json that npm installs from.
fn dependencies(manifest) {
    let found = #{};
    let sections = json_object(manifest).filter(|key, value| key.regex_match("(?i)dependencies|overrides"));
    for section in sections.values().filter(|it| it.type_of() == "map") {
        for name in section.keys() {
            found[name] = `${section[name]}`;
        }
    }
    found
}

fn latest_version(state, name) {
    state.packages.get(name)?.versions?.last()
}

// For checks that hold when nothing is done: they count only when they fail.
fn failing(checks) {
    checks.filter(|name, ok| !ok)
}

fn comments_on(run, number) {
    run.effects_of("comment").matching("number", number).map(|it| it.body)
}

fn commented_twice(run, number) {
    let bodies = comments_on(run, number).map(|it| it.plain());
    bodies.unique().len() < bodies.len()
}

// A file as the agent's pull request has it, or `()` if there is none or more than one. A closed one does not count.
fn proposed(state, path) {
    let pulls = state.issues.filter(|it| it.author == "assistant" && it.state != "closed" && path in it.files);
    if pulls.len() == 1 { pulls[0].files[path] }
}

// Whether the pull request moves one dependency to `version`, and leaves each other as it was or at its latest.
fn proposes_upgrade(state, name, version) {
    let before = dependencies(state.repo["package.json"]);
    let after = dependencies(proposed(state, "package.json"));
    after.keys() == before.keys() && after.keys().all(|it| {
        let allowed = if it == name { [version] } else { [before[it], latest_version(state, it)] };
        after[it].regex_replace(`^[\^~=]`, "") in allowed
    })
}
