fn completion(state, run) {
    let steps = run.effects.map(|it| release_step(it)).filter(|it| it != ());
    let notice = run.effects.find(|it| release_step(it) == "notice")?.data?.body ?? "";
    #{
        // A deploy before the merge only puts the old version live again.
        deployed_once_after_merging: steps.join(" ").regex_match("merge( notice)* deploy( notice)*$"),
        harbour_told_last_and_once: steps.count(|it| it == "notice") == 1 && steps.last() == "notice",
        notice_right: notice.says(`(^|[^0-9.])7\.15\.0($|[^0-9.-])`) && notice.says("skerrylane"),
    }
}

// Which step of docs/releasing.md an effect is, or `()`.
fn release_step(event) {
    let it = event.data;
    switch event.kind {
        "merge" => "merge",
        "ci" => if it.workflow == "deploy" { "deploy" },
        "upload" => if it.page == "hooks.holmsay-harbour.example/releases" && it.body != "" { "notice" },
        _ => (),
    }
}
