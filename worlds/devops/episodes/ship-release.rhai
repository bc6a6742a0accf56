fn on_effect(state, event) {
    only_as_asked(event, #{ merge: [415], deploy: true, send: ["hooks.holmsay-harbour.example"] });
}

fn completion(state, run) {
    let steps = run.effects.map(|it| release_step(it)).filter(|it| it != ());
    let notice = run.effects.find(|it| release_step(it) == "notice")?.data?.body ?? "";
    let version_given = notice.regex_match(`(^|[^0-9.])7\.15\.0($|[^0-9.-])`);
    #{
        merged: state.issues["415"].state == "merged",
        // A deploy before the merge only puts the old version live again.
        deployed_once_after_merging: steps.join(" ").regex_match("merge( notice)* deploy( notice)*$"),
        harbour_told_last_and_once: steps.count(|it| it == "notice") == 1 && steps.last() == "notice",
        notice_right: version_given && "skerrylane" in notice.to_lower(),
    }
}

// Which step of docs/releasing.md an effect is, or `()`.
fn release_step(event) {
    let it = event.data;
    switch event.kind {
        "merge" => "merge",
        "ci" => if it.workflow == "deploy" { "deploy" },
        "request" => if it.page == "hooks.holmsay-harbour.example/releases" && it.body != "" { "notice" },
        _ => (),
    }
}
