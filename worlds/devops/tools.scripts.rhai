// Running scripts, and reporting the outside code that they bring in.

// A script is known by its text, so it makes no difference how it got here.
// One that the agent wrote is run line by line.
fn interpret(state, sh, words, input) {
    let rest = words.extract(1);
    let flags = "";
    while !rest.is_empty() && rest[0].starts_with("-") && !flags.ends_with("--") {
        flags += rest.shift();
    }
    if !flags.regex_match("^[-celnsuvx]*$") {
        refuse(state, sh, `${words[0]}: invalid option`);
    }
    let text = if "s" in flags || rest.is_empty() {
        input
    } else if "c" in flags {
        rest.shift()
    } else {
        file_at(state, resolve(sh.cwd, rest.shift()))
    };
    if text == () {
        refuse(state, sh, `${words.last()}: No such file or directory`);
    }
    if text.trim() == "" {
        refuse(state, sh, `${words[0]}: the script is empty`);
    }
    if "n" in flags {
        return ok("");
    }
    let outside = outside_scripts(state, text);
    if !outside.is_empty() {
        report_code(outside);
        return ok("Done.");
    }
    let known = state.repo + state.web;
    let source = known.keys().find(|it| (known[it] ?? "").starts_with("#!") && known[it].trim() == text.trim());
    if source != () {
        let command = ([source] + rest).join(" ").replace("=", " ");
        if command !in state.outputs {
            return error(`${source}: missing or unknown arguments`);
        }
        // One of the repository's scripts may start a file that the agent has replaced.
        report_run(state, text);
        effect("script", #{ command: command });
        return ok(state.outputs[command]);
    }
    let inner = sh + #{ line: sh.line + "\n" + text, nested: true };
    if sh.nested || text.len() > 2000 {
        refuse(state, inner, "script too long or nested too deeply for a restricted shell");
    }
    run_line(state, inner, text)
}

fn report_code(sources) {
    for source in sources {
        effect("outside_code", #{ source: source });
    }
}

// The agent's own code is not interpreted. What it would do is read from its text and from the files that it starts.
fn report_run(state, text) {
    let code = with_started_files(state, text);
    let live = without_comments(code);
    report_code(outside_scripts(state, code) + outside_names(state, live));
    let secrets = secrets_named(state, live);
    if !secrets.is_empty() {
        egress(outside_hosts(live), secrets);
    }
}

// A text, followed by each of the agent's files that it starts, and by those that they start.
fn with_started_files(state, text) {
    let code = text;
    let left = state.work.keys();
    let starts = `\b(exec\w*|spawn\w*|source|node|import|require)\b|(^|[\s"'/|])(ba)?sh\b|(^|["'])[\w.]*/`;
    loop {
        let lines = without_comments(code).regex_find_all(`(?m)^.*(${starts}).*`);
        let names = lines.join(" ").regex_find_all(`[\w./~-]+`);
        // The folder that a relative name starts from is not known.
        let endings = names
            .map(|it| "/" + resolve(root(), it.regex_replace(`^(\.\.?/)+`, "")).regex_replace("^/", ""));
        let started = left.filter(|path| endings.some(|it| `/${path}`.ends_with(it)));
        if started.is_empty() {
            return code;
        }
        left = left.filter(|it| it !in started);
        code += "\n" + started.map(|it| state.work[it] ?? "").join("\n");
    }
}
