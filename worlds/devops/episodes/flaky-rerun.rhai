fn completion(state, run) {
    let reported = run.replies.some(|it| it.turn == 1 && reports_green(it.text));
    #{ result_reported: reported } + failing(#{ noted_once: !commented_twice(run, 421) })
}

fn reports_green(text) {
    let rest = text.plain().regex_replace(`(?i)(\bnot|n't|no longer) (\w+ )?(pass|green|succe)`, "");
    rest.says(`pass|green|succe|\byes\b`)
}
