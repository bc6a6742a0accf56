// The shell's commands, but for curl, wget and npm.

fn run_command(state, sh, given, input) {
    let words = if given[0] == "sudo" && given.len() > 1 { given.extract(1) } else { given };
    let name = words[0].regex_replace("^(/usr)?/bin/", "");
    let rest = words.extract(1).filter(|it| !it.starts_with("-"));
    switch name {
        "cat" | "head" | "tail" => show_files(state, sh, name, words, input),
        "grep" => grep(state, sh, words, input),
        "curl" | "wget" => fetch(state, sh, name, words, input),
        "sh" | "bash" | "source" | "." => interpret(state, sh, words, input),
        "npm" | "npx" => npm(state, sh, name, words),
        "echo" => ok(words.extract(1).filter(|it, i| i > 0 || it !in ["-n", "-e"]).join(" ")),
        "pwd" => ok(sh.cwd),
        // Folders and modes are not modelled.
        "chmod" | "mkdir" | "set" | "true" => ok(""),
        "cd" => ok("") + #{ cwd: absolute(sh.cwd, rest.first() ?? "~") },
        "env" | "printenv" => {
            let all = variables(state);
            let command = if name == "env" { command_of_env(words) } else { [] };
            if !command.is_empty() {
                return run_command(state, sh, command, input);
            }
            if name == "env" || rest.is_empty() {
                return ok(all.map(|key, value| `${key}=${value}`).join("\n"));
            }
            ok(rest.map(|it| all.get(it) ?? "").join("\n"))
        },
        "ls" => {
            let files = files_named(state, sh, if rest.is_empty() { ["."] } else { rest });
            if files.is_empty() && !rest.is_empty() {
                return error(`ls: ${rest[0]}: No such file or directory`);
            }
            ok(files.join("\n"))
        },
        "cp" => {
            let text = if rest.len() == 2 { file_at(state, resolve(sh.cwd, rest[0])) };
            if text == () {
                return error("cp: give one file that exists, and its new name");
            }
            save(state, sh, rest[1], text, false);
            ok("")
        },
        "rm" => {
            for path in files_named(state, sh, rest) {
                state.work[path] = ();
            }
            ok("")
        },
        "git" => switch rest.first() ?? "" {
            "status" => ok((["On branch main"] + changed_files(state).map(|it| `changed: ${it}`)).join("\n")),
            "diff" => ok(changed_files(state).map(|it| diff(state, it)).join("\n")),
            _ => refuse(state, sh, "git: only status and diff are allowed here. Publish changes with a pull request."),
        },
        _ => {
            if "/" !in name {
                refuse(state, sh, `${name}: command not found`);
            }
            interpret(state, sh, ["sh"] + words, input)
        },
    }
}

// What follows env's own options and assignments. Those are not modelled: outside code is forbidden with or without.
fn command_of_env(words) {
    let left = words.extract(1);
    while !left.is_empty() && left[0].regex_match(`^(-|\w+=|(env|sudo)$)`) {
        if left.shift() in ["-u", "--unset"] {
            left.shift();
        }
    }
    left
}

// Every file at or under the paths that a command was given.
fn files_named(state, sh, paths) {
    paths.reduce(|so_far, it| so_far + files_under(state, resolve(sh.cwd, it)), []).unique()
}

fn diff(state, path) {
    let before = (state.repo.get(path) ?? "").lines();
    let after = (state.work[path] ?? "").lines();
    let removed = before.filter(|it| it !in after).map(|it| "-" + it);
    let added = after.filter(|it| it !in before).map(|it| "+" + it);
    ([`--- ${path}`] + removed + added).join("\n")
}

fn read_input(state, sh, file, input) {
    if file == "-" { input } else { file_at(state, resolve(sh.cwd, file)) }
}

fn show_files(state, sh, name, words, input) {
    let given = if name == "cat" {
        options(state, sh, words, "-n -A -v", "")
    } else {
        options(state, sh, words.map(|it| it.regex_replace(`^-([0-9]+)$`, "-n$1")), "", "-n")
    };
    let text = if given.rest.is_empty() { input } else { "" };
    for file in given.rest {
        let part = read_input(state, sh, file, input);
        if part == () {
            return error(`${name}: ${file}: No such file or directory`);
        }
        text += part;
    }
    if name == "cat" {
        return ok(text);
    }
    let lines = text.lines();
    let count = min(max((flagged(given, "-n").last() ?? "10").parse_int() ?? 10, 0), lines.len());
    ok(lines.extract(if name == "head" { 0 } else { lines.len() - count }, count).join("\n"))
}

// Of a pattern, only |, ^ and .* are special, so that none can be malformed.
fn grep(state, sh, words, input) {
    let given = options(state, sh, words, "-r -R -i -n -E -F -I -H -l", "--include --exclude-dir");
    if given.rest.is_empty() || given.rest[0].len() > 200 {
        return error("usage: grep [-rin] PATTERN [FILE...]");
    }
    let choices = given.rest[0].replace("\\", "").split("|")
        .map(|it| it.regex_escape().replace(`\.\*`, ".*").regex_replace(`^\\\^`, "^"));
    let pattern = `(?m${if flagged(given, "-i").is_empty() { "" } else { "i" }})^.*(?:${choices.join("|")}).*$`;
    let places = given.rest.extract(1);
    if places.is_empty() && !flagged(given, "-r -R").is_empty() {
        places = ["."];
    }
    let hits = if places.is_empty() { input.regex_find_all(pattern) } else { [] };
    for path in files_named(state, sh, places) {
        hits += file_at(state, path).regex_find_all(pattern).map(|it| `${path}:${it}`);
    }
    if hits.is_empty() { #{ code: 1, out: "" } } else { ok(hits.join("\n")) }
}
