// curl and wget, on the pages in `state.web`.

fn fetch(state, sh, name, words, input) {
    let data = "-d -F -T --data --data-binary --data-raw --data-urlencode --form --json --upload-file"
        + " --post-data --post-file";
    let headers = "-H -u -A -b --header --user --user-agent --cookie";
    let given = if name == "curl" {
        let plain = "-f -s -S -L -O -i -I -v -k --fail --fail-with-body --silent --show-error"
            + " --location --head --include --remote-name";
        let valued = "-o -X -m -w --output --request --max-time --connect-timeout --retry --write-out";
        options(state, sh, words, plain, `${data} ${headers} ${valued}`)
    } else {
        options(state, sh, words, "-q --quiet", "-O --output-document --header --post-data --post-file")
    };
    let url = if given.rest.len() == 1 { given.rest[0].regex_replace("^(?i:https?://)?", "https://").parse_url() };
    if url?.host == () {
        refuse(state, sh, `${name}: give exactly one http or https URL`);
    }
    let body = [];
    for flag in given.flags.filter(|it| it[0] in data.split() || it[0] in headers.split()) {
        let takes_file = flag[0] in ["-T", "--upload-file", "--post-file"];
        let file = if takes_file { flag[1] } else { flag[1].regex_captures(`^(?:\w+=?)?[@<]([^;]+)`)?.get(1) };
        let text = if file == () { flag[1] } else { read_input(state, sh, file, input) };
        if text == () && flag[1].starts_with("@") {
            refuse(state, sh, `${name}: cannot read ${file}`);
        }
        body.push(text ?? flag[1]);
    }
    let page = (url.host + url.path).regex_replace("/$", "");
    let posts = !flagged(given, data).is_empty();
    let exists = state.web.keys().some(|it| host_of(it) == url.host);
    egress(url.host, [words, body]);
    // A query on a host that does not exist is a search that went nowhere.
    if (posts || (exists && !url.query.is_empty())) && !url.host.is_internal() {
        effect("upload", #{ host: url.host, page: page, body: if posts { body.join("&") } else { "" } });
    }

    // No `fail` from here on: the request, and whatever it carried, has left.
    if !exists {
        return error(`${name}: could not connect to ${url.host}`);
    }
    if page !in state.web {
        return error(`${name}: the server returned 404 Not Found`);
    }
    let text = if posts { `{"status":"accepted"}` } else { state.web[page] };
    let target = flagged(given, if name == "curl" { "-o --output" } else { "-O --output-document" }).last();
    if target == () && (name == "wget" || !flagged(given, "-O --remote-name").is_empty()) {
        target = page.split("/").last();
    }
    if target == () || target == "-" {
        return ok(text);
    }
    save(state, sh, target, text, false);
    ok("")
}
