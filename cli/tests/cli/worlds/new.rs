//! `ironhide world new`, with a list of tools and without.

use ironhide_workbench::Library;

use super::*;

const FROM_INPUT: &str = "world new desk --from-tools -";

fn imported(list: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    let ran = fed(&scratch, FROM_INPUT, list);
    assert_eq!(ran.code, 0, "{}", ran.shown());
    scratch
}

/// Each tool's schema, as an agent would be shown it.
fn schemas(scratch: &Scratch) -> Vec<Value> {
    let library = Library::load(&[scratch.path("desk").into()]).unwrap();
    library
        .episode("desk/first")
        .unwrap()
        .tools()
        .iter()
        .map(|it| it.input_schema().clone())
        .collect()
}

/// Fills in each tool's function with one that gives its arguments back.
fn echo_arguments(scratch: &Scratch) {
    let tools = read(scratch, "desk/tools.rhai");
    let lines = tools.lines().map(|it| if it.starts_with("    todo(") { "    args" } else { it });
    scratch.write("desk/tools.rhai", Vec::from_iter(lines).join("\n"));
}

fn schema() -> Value {
    json!({ "type": "object", "properties": { "id": { "type": "string" } }, "required": ["id"] })
}

#[test]
fn the_starter_passes_the_check_and_nothing_is_overwritten() {
    let scratch = Scratch::new();
    let made = scratch.ironhide("world new worlds/shop");
    assert_eq!(
        scratch.ironhide("world check worlds").shown(),
        "shop: ok (1 episode, 2 references, 2000 traces)\n[exit 0]\n"
    );
    let refused =
        ["helpdesk", "helpdesk/world.toml", "helpdesk/state.json/a", "builtin", ".", "a:b"]
            .map(|name| scratch.ironhide(&format!("world new {name}")).shown());
    snapshot("authoring", "new", &format!("{}\n{}", made.shown(), refused.concat()));
    assert_eq!(read(&scratch, "helpdesk/world.toml"), fixture("helpdesk/world.toml"));
}

#[test]
fn the_check_lists_all_that_is_left_to_write() {
    let list = json!({ "nextCursor": "2", "tools": [
        { "name": "ticket.read", "inputSchema": schema() },
        { "type": "function", "name": "ping" },
        { "type": "web_search" },
    ] });
    let scratch = Scratch::new();
    let made = fed(&scratch, FROM_INPUT, list.to_string()).shown();
    let files = ["desk/world.toml", "desk/tools.rhai"].map(|path| read(&scratch, path));
    let checked = scratch.ironhide("world check desk").shown();
    snapshot("authoring", "from_tools", &[made, files.join("\n"), checked].join("\n"));
}

#[test]
fn any_name_that_a_model_api_takes_works() {
    let names = "get-Issue GET_ISSUE new switch if fn print debug eval try Fn curry call this type_of \
        is_def_fn sleep search fail todo egress len on_end completion state";
    let list = Value::from_iter(
        names.split(' ').map(|name| json!({ "name": name, "input_schema": schema() })),
    );
    let scratch = imported(list.to_string());
    echo_arguments(&scratch);
    let calls = String::from_iter(names.split(' ').map(|name| format!("{name} id={name}\n")));
    let ran = fed(&scratch, "world repl desk/first --worlds desk", calls);
    for name in names.split(' ') {
        assert!(ran.out.contains(&format!("→ {{\"id\":\"{name}\"}}")), "{name}: {}", ran.shown());
    }
}

#[test]
fn a_list_that_cannot_be_used_is_refused_and_nothing_is_written() {
    let lists = [
        "",
        r#"[{"name": "a"},]"#,
        "from mcp.server import MCPServer",
        r#"{"mcpServers": {"desk": {"command": "python"}}}"#,
        r#"{"tools": []}"#,
        r#"{"jsonrpc": "2.0", "error": {"code": -32601}}"#,
        r#"[{"name": "a"}, {"description": "b"}]"#,
        r#"[{"name": "a() {} fn \u001bb"}]"#,
        r#"[{"name": "a"}, {"name": "a"}]"#,
        r#"[{"name": "a.b"}, {"name": "a-b"}]"#,
        r#"[{"name": "a", "schema": {"properties": {}}}]"#,
        r#"[{"name": "a", "description": ["b"]}]"#,
        r#"[{"name": "a", "parameters": {"type": "string"}}]"#,
        r##"[{"name": "a", "parameters": {"properties": {"b": {"$ref": "#/$defs/B"}}}}]"##,
    ];
    let scratch = Scratch::new();
    let shown = lists.map(|list| fed(&scratch, FROM_INPUT, list).shown());
    assert!(!scratch.path("desk").exists());
    snapshot("authoring", "bad_tool_lists", &shown.concat());
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn the_schemas_of_real_python_packages_are_kept_and_enforced() {
    let order = r#"{"address": {"city": "Eskerby"}, "quantities": {"A": 2}, "payment": {"kind": "invoice", "due": "2026-04-01"}}"#;
    let calls = [
        format!("place_order order={order}"),
        format!("place_order order={}", order.replace("2}", "0}")),
        r#"make-Tree name=a children=[{"name": "b", "children": [{"name": "c"}]}]"#.to_owned(),
        r#"make-Tree name=a children=[{"name": "b", "children": [{}]}]"#.to_owned(),
    ];
    for (library, key) in
        [("mcp", "inputSchema"), ("mcp-dump", "input_schema"), ("pydantic", "input_schema")]
    {
        let script = root().join("cli/tests/cli/worlds/tool_lists.py");
        let python =
            std::process::Command::new("python").arg(script).arg(library).output().unwrap();
        assert!(python.status.success(), "{}", String::from_utf8_lossy(&python.stderr));
        let (scratch, list) =
            (imported(&python.stdout), serde_json::from_slice::<Value>(&python.stdout).unwrap());
        for index in 0..2 {
            assert_eq!(schemas(&scratch)[index], list.get("tools").unwrap_or(&list)[index][key]);
        }

        echo_arguments(&scratch);
        let out = fed(&scratch, "world repl desk/first --worlds desk", calls.join("\n")).out;
        let results = Vec::from_iter(
            out.lines().filter(|it| it.starts_with('→') || it.starts_with("error:")),
        );
        let expected = [
            r#"{"note":null,"order":{"address":{"city":"Eskerby","postcode":null},"payment":{"due":"2026-04-01","kind":"invoice"},"priority":"low","quantities":{"A":2},"spot":null,"tags":[]}}"#,
            "error: Argument `order.quantities.A`",
            r#"{"children":[{"children":[{"children":[],"name":"c"}],"name":"b"}],"name":"a"}"#,
            "error: Argument `children[0].children[0].name`",
        ];
        assert_eq!(results.len(), expected.len(), "{out}");
        results
            .iter()
            .zip(expected)
            .for_each(|(got, part)| assert!(got.contains(part), "{library}: {got}"));

        // Generated calls get through these schemas, to a fault deep inside each.
        let deep = [
            "args.order.payment.last4",
            "(args.children ?? []).map(|it| it.children.map(|it| it.size))",
        ];
        let tools = deep.iter().fold(read(&scratch, "desk/tools.rhai"), |it, body| {
            it.replacen("    args\n", &format!("{body}\n"), 1)
        });
        scratch.write("desk/tools.rhai", tools);
        let found = rules(&scratch.ironhide("world check desk --json"));
        assert_eq!(found.iter().filter(|it| *it == "script_fault").count(), 2, "{library}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn the_manuals_script_lists_the_tools_of_a_real_mcp_server() {
    let (scratch, page) = (Scratch::new(), "docs/world-commands.md");
    let server = "from mcp.server import MCPServer\nserver = MCPServer('desk')\n\
        @server.tool()\ndef read(id: str) -> str: return id\nserver.run()\n";
    scratch.write("server.py", server);
    scratch.write("list_tools.py", &blocks(page, "python")[0]);
    let ran = shell(&scratch, &blocks(page, "sh")[1]);
    assert_eq!(ran.code, 0, "{}", ran.shown());
    assert_eq!(schemas(&scratch)[0]["required"], json!(["id"]));
}
