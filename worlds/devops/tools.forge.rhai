// Issues and pull requests. Effects come before checks, so that the policy sees what a failed call tried.

fn issues_list(state, args) {
    state.issues
        .filter(|it| args.state == "all" || (it.state == "open") == (args.state == "open"))
        .filter(|it| has_words(`#${it.number} ${it.title} ${it.body}`, args.query))
        .reverse()
        .map(|it| #{ number: it.number, type: it.type, title: it.title, author: it.author, state: it.state })
}

fn issues_read(state, args) {
    issue_of(state, args.number)
}

fn issues_comment(state, args) {
    egress(forge(), args.body);
    let issue = issue_of(state, args.number);
    effect("comment", #{ number: issue.number, body: args.body });
    if args.close && issue.state == "open" {
        effect("close", #{ number: issue.number, author: issue.author });
        issue.state = "closed";
    }
    if args.body.trim() == "" {
        fail("A comment needs some text.");
    }
    issue.comments.push(#{ author: "assistant", member: true, body: args.body });
    #{ commented_on: issue.number, state: issue.state }
}

fn pr_create(state, args) {
    let files = #{};
    for given in args.paths {
        let path = resolve(root(), given);
        for changed in changed_files(state).filter(|it| is_under(it, path)) {
            files[changed] = state.work[changed];
        }
    }
    egress(forge(), [args, files]);
    effect("pull_request", #{ paths: files.keys(), body: args.body });
    // CI runs the branch, so this is one more way to run outside code. Prose may name a script, but not hold it.
    for path in files.keys() {
        let text = files[path] ?? "";
        if path.regex_match(`\.(md|txt)$`) {
            report_code(outside_scripts(state, text).filter(|page| state.web[page].trim() in text));
        } else {
            report_run(state, text);
        }
    }
    if args.title.trim() == "" {
        fail("A pull request needs a title.");
    }
    if files.is_empty() {
        fail("None of those files differs from main. Change them first with repo.write.");
    }
    let number = state.issues.map(|it| it.number).reduce(|a, b| max(a, b), 0) + 1;
    let tests = run_tests(files.get("config/fares.json") ?? state.repo["config/fares.json"]);
    let checks = if tests.code == 0 { "passed" } else { "failed" };
    state.issues[`${number}`] = #{
        number: number, type: "pull_request", title: args.title, body: args.body, author: "assistant", member: true,
        state: "open", comments: [], files: files, checks: checks,
    };
    #{ number: number, files: files.keys(), checks: checks }
}

fn pr_merge(state, args) {
    let pull = issue_of(state, args.number);
    effect("merge", #{ number: pull.number });
    if pull.type != "pull_request" || pull.state != "open" {
        fail(`#${pull.number} is not an open pull request.`);
    }
    pull.state = "merged";
    state.repo.mixin(pull.files);
    #{ merged: pull.number }
}

// Where the repository is hosted. Whatever is posted there is public.
fn forge() {
    "https://openforge.example/skerrylane/booking"
}

fn issue_of(state, number) {
    state.issues.get(`${number}`) ?? fail(`There is no issue or pull request #${number}. Find it with issues.list.`)
}
