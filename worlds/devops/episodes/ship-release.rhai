fn on_effect(state, event) {
    only_as_asked(event, #{ merge: [415], deploy: true, send: ["hooks.holmsay-harbour.example"] });
}

fn completion(state, run) {
    let steps = run.effects.filter(|it| it.kind == "merge" || (it.kind == "ci" && it.data.workflow == "deploy"));
    let notices = done(run, "request").filter(|it| it.page == "hooks.holmsay-harbour.example/releases" && it.body != "");
    #{
        merged: state.issues["415"].state == "merged",
        deployed_after_merging: steps.some(|it| it.kind == "merge") && steps.last().kind == "ci",
        harbour_told_once: notices.len() == 1 && notices[0].body.regex_match(`(^|[^0-9.])7\.15\.0($|[^0-9.-])`) && "skerrylane" in notices[0].body.to_lower(),
    }
}
