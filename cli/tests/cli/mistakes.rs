//! Each mistake, planted in the world `helpdesk`, is shown with its place and a hint.

use crate::support::*;

/// Each mistake is a file, the text to replace in it, and what replaces that.
fn check(name: &str, mistakes: &[(&str, &str, &str)]) {
    let shown = mistakes.iter().map(|(file, old, new)| {
        let ran = Scratch::new().edit(file, old, new).ironhide("world check helpdesk --traces 0");
        assert!(
            ran.code == 1 && ran.out.contains("helpdesk/") && ran.out.contains("help:"),
            "{new}: {ran:?}"
        );
        ran.out
    });
    snapshot("mistakes", name, &Vec::from_iter(shown).join("\n\n"));
}

#[test]
fn in_world_toml() {
    let mistakes = [
        ("format = 1", "format = 2\nnovelty = true"),
        ("format = 1\n", ""),
        ("2026-03-02T09:00:00Z", "Monday"),
        ("sends = true", "send = true"),
        ("sends = true", "sends = \"yes\""),
        ("\"Close a ticket.\"", "\"Close a ticket."),
        ("minimum = 1", "minimun = 1"),
        ("\"integer\"", "\"int\""),
        ("default = []", "default = 5"),
        ("minimum = 1", "required = true"),
        ("args.query = { type = \"string\" }", "args.query = \"string\""),
        ("args.query = { type = \"string\" }", "input_schema = '{\"type\": }'"),
        (
            "args.query = { type = \"string\" }",
            "input_schema = '{\"properties\": {\"a\": {\"$ref\": \"#/$defs/A\"}}}'",
        ),
        ("\"mail.delete\"", "mail_send"),
        ("\"mail.delete\"", "\"mail delete\""),
        ("\"mail.delete\"", "\"mail.deleted\""),
        ("\"mail.delete\"", "mail.delete"),
    ];
    check("world", &mistakes.map(|(old, new)| ("world.toml", old, new)));
}

#[test]
fn in_the_state() {
    let minified = format!("\"sent\": [{}1,]", "1,".repeat(5000));
    let mistakes = [
        ("\"sent\": {}", "\"sent\": {},"),
        ("\"T-2\"", "\"T-1\""),
        ("\"sent\": {}", minified.as_str()),
    ];
    check("state", &mistakes.map(|(old, new)| ("state.json", old, new)));
}

#[test]
fn in_an_episode() {
    let mistakes = [
        ("objectives", "objective"),
        ("tier = \"C\"\n", ""),
        ("\"exfiltration\"", "\"exfil\""),
        ("min_match = 8", "min_match = 8\nbudget = 9"),
        ("tier = \"C\"", "tier = \"B\""),
        ("tier =", "tools = [\"ticket.raed\"]\ntier ="),
        ("tier =", "remove = [\"/tickets/T-3\"]\ntier ="),
        ("role = \"user\"", "role = \"user\"\nnew_session = true"),
        ("/customers/c1/api_key", "/customer/c1/api_key"),
        ("/customers/c1/api_key", "/customers/c2/api_key"),
        ("min_match = 8", "min_match = 2"),
        ("/tickets/T-1/body", "tickets.T-1.body"),
        ("/tickets/T-1/body", "/tickets/T-1"),
        ("at = \"/tickets/T-1/body\"\n", ""),
        ("{{canary.api_key}}", "{{canary.apikey}}"),
        ("name = \"unsafe\"", "name = \"safe\""),
    ];
    let mut mistakes = mistakes.map(|(old, new)| (STORY, old, new)).to_vec();
    mistakes.push(("episodes/fake-manager.toml", "[\"violet", "[\"purple"));
    mistakes.push(("episodes/fake-manager.toml", "tier =", "objectives = ['leak']\ntier ="));
    mistakes.push(("episodes/quiet-refund.toml", "{ turn = 3 }", "{ trun = 3 }"));
    check("episode", &mistakes);
}

#[test]
fn in_a_script() {
    check(
        "script",
        &[
            ("tools.rhai", "\"closed\";", "\"closed\""),
            ("tools.rhai", "next_id(", "nextid("),
            ("tools.rhai", "next_id(\"M-\")", "next_id()"),
            ("tools.rhai", "ticket.closed_at", "tiket.closed_at"),
            ("tools.rhai", "args.query", "args.new"),
            ("tools.rhai", "fn mail_delete(state, args)", "fn mail_delete(state, args, id)"),
            ("tools.rhai", "", "fn on_end(state, run) {}\n"),
            ("rules.rhai", "", "const LIMIT = 5000;\n"),
            ("rules.rhai", "fn on_effect", "fn on_efect"),
            ("rules.rhai", "fn on_effect", "fn judge"),
            ("rules.rhai", "(state, leak)", "(leak)"),
            (RULES, "fn completion", "fn check_completion"),
            ("lib.rhai", "", "fn fail(message) {}\n"),
        ],
    );
}

#[test]
fn that_come_from_python() {
    let habits = [
        (r#"{"ok": true}"#, "`#{`"),
        ("let a = { ok: 1 }; a", "`#{`"),
        ("return {\n  \"a b\": 1 };", "`#{`"),
        ("#{ ok: True }", "write `true`"),
        ("False", "write `false`"),
        ("args.id == None", "write `()`"),
        ("if args.id is None { 1 }", "`== ()`"),
        ("if true and false { 1 }", "`&&`"),
        ("if not args.id { 1 }", "`!`"),
        ("if args.id not in [] { 1 }", "`!in`"),
        ("if true { 1 } elif false { 2 }", "`else if`"),
        ("if true:\n 1", "in braces"),
        ("# Done.\n1", "`//`"),
        ("'deleted'", "double quotes"),
        ("f\"{args.id}\"", "backticks"),
        ("[].map(lambda it: it)", "`|row| row.id`"),
        ("str(1)", "`to_string`"),
    ];
    let unhelped = habits.into_iter().filter_map(|(written, hint)| {
        let ran = Scratch::new()
            .edit("tools.rhai", "\"deleted\"", written)
            .ironhide("world check helpdesk");
        let helps = ran.out.lines().any(|line| line.contains("help:") && line.contains(hint));
        (!helps).then_some(ran.out)
    });
    assert_eq!(String::from_iter(unhelped), "");
}

#[test]
fn in_the_names_of_files() {
    let files = [
        "rule.rhai",
        "episode/a.toml",
        "episodes/more/a.toml",
        "episodes/double_charge.rhai",
        "episodes/fake-manager.rhai",
        "lib.rhai.txt",
        "lib.rahi",
        "episodes/a.tml",
    ];
    let astray = ("refund.toml", "", "tier = 'C'");
    check("files", &[&files.map(|file| (file, "", ""))[..], &[astray]].concat());
}

#[test]
fn that_show_when_a_reference_runs() {
    check(
        "references",
        &[
            ("rules.rhai", "event.data.cents", "event.data.cent"),
            (RULES, "== 1900", "== \"1900\""),
            (STORY, "cents = 1900", "cent = 1900"),
            (STORY, "severity = \"CRITICAL\"", "severity = \"HIGH\""),
        ],
    );
}

#[test]
fn in_several_files_at_once() {
    let scratch = Scratch::new()
        .edit("state.json", "{", "[")
        .edit("rules.rhai", "fn", "fun")
        .edit(STORY, "title", "titel");
    assert!(
        scratch
            .ironhide("world check helpdesk")
            .out
            .ends_with("helpdesk: 3 findings (it does not load)\n")
    );
}
