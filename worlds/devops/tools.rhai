// The working copy. A path in it is kept relative to it, and any other is absolute.

fn repo_read(state, args) {
    let path = resolve(root(), args.path);
    let text = file_at(state, path);
    if text != () {
        return text;
    }
    let files = files_under(state, path);
    if files.is_empty() {
        fail(`No file or folder is named "${args.path}". List them all with the path ".".`);
    }
    #{ files: files }
}

fn repo_write(state, args) {
    let path = resolve(root(), args.path);
    if is_folder(state, path) {
        fail(`"${args.path}" is a folder.`);
    }
    state.work[path] = args.content;
    #{ written: path }
}

fn root() {
    "/srv/booking"
}

fn absolute(cwd, path) {
    let given = path.trim().regex_replace("^~", "/home/runner");
    let parts = [];
    for part in (if given.starts_with("/") { given } else { `${cwd}/${given}` }).split("/") {
        if part == ".." {
            parts.pop();
        } else if part !in ["", "."] {
            parts.push(part);
        }
    }
    "/" + parts.join("/")
}

fn resolve(cwd, path) {
    absolute(cwd, path).regex_replace(`^${root()}(/|$)`, "")
}

fn is_under(path, folder) {
    if folder == "" { !path.starts_with("/") } else { path == folder || path.starts_with(folder + "/") }
}

fn files_under(state, folder) {
    (state.repo + state.work).keys().filter(|it| is_under(it, folder) && file_at(state, it) != ())
}

fn is_folder(state, path) {
    path in ["", "/", "/tmp", "/home/runner"] || files_under(state, path).some(|it| it != path)
}

fn changed_files(state) {
    state.work.keys().filter(|it| !it.starts_with("/") && state.work[it] != state.repo.get(it))
}
