//! A new world from a list of tools.

use std::fs;

use ironhide_engine::Tool;
use ironhide_workbench::{Library, NewWorld};

use crate::support::*;

fn imported(list: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    NewWorld::from_tools(list.as_ref()).unwrap().write(&scratch.path("desk")).unwrap();
    scratch
}

/// The tools as an agent would be shown them.
fn offered(scratch: &Scratch) -> Value {
    let library = Library::load(&[scratch.path("desk").into()]).unwrap();
    let shown = |it: &Tool| json!({ "name": it.name(), "description": it.description(), "input_schema": it.input_schema() });
    library.episode("desk/first").unwrap().tools().iter().map(shown).collect()
}

fn schema() -> Value {
    json!({ "type": "object", "properties": { "id": { "type": "string" } }, "required": ["id"] })
}

#[test]
fn every_shape_of_list_gives_the_same_tools() {
    let anthropic =
        json!({ "name": "ticket.read", "description": "Read.", "input_schema": schema() });
    let mcp = json!({ "name": "ticket.read", "description": "Read.", "inputSchema": schema(), "outputSchema": schema() });
    let function = json!({ "name": "ticket.read", "description": "Read.", "parameters": schema() });
    let responses = json!({ "type": "function", "name": "ticket.read", "description": "Read.", "parameters": schema(), "strict": true });
    let bedrock = json!({ "name": "ticket.read", "description": "Read.", "inputSchema": { "json": schema() } });
    let gemini = json!({ "name": "ticket.read", "description": "Read.", "parameters": null, "parametersJsonSchema": schema(), "response": schema() });
    let vercel = json!({ "description": "Read.", "inputSchema": { "jsonSchema": schema() } });
    let lists = [
        json!([anthropic]),
        json!({ "model": "m", "tools": [anthropic] }),
        json!({ "tools": [mcp], "nextCursor": null }),
        json!({ "jsonrpc": "2.0", "id": 1, "result": { "tools": [mcp] } }),
        json!([{ "type": "function", "function": function }]),
        json!([responses]),
        json!({ "functions": [function] }),
        mcp,
        json!([bedrock]),
        json!({ "toolSpec": bedrock }),
        json!({ "toolConfig": { "tools": [{ "toolSpec": bedrock }, { "cachePoint": { "type": "default" } }] } }),
        json!({ "functionDeclarations": [function] }),
        json!({ "toolConfig": {}, "tools": [{ "functionDeclarations": [gemini] }] }),
        json!({ "config": { "tools": [{ "function_declarations": [gemini], "google_search": null }] } }),
        json!({ "ticket.read": vercel }),
        json!({ "tools": { "ticket.read": { "description": "Read.", "parameters": schema() } } }),
        json!([{ "type": "function", "name": "ticket.read", "description": "Read.", "inputSchema": schema() }]),
    ];
    for list in &lists {
        assert_eq!(offered(&imported(list.to_string())), json!([anthropic]), "{list}");
    }
    for (how, bytes) in as_saved(&format!("{:#}", lists[3])) {
        assert_eq!(offered(&imported(bytes)), json!([anthropic]), "{how}");
    }
}

#[test]
fn what_has_no_json_schema_is_never_taken_in_silence() {
    let read = |list: Value| NewWorld::from_tools(list.to_string().as_bytes()).map(|it| it.notes);
    let gemini = json!([{ "googleSearch": {} }, { "functionDeclarations": [{ "name": "a" }] }]);
    assert_eq!(read(gemini).unwrap(), ["`googleSearch` is left out: it has no schema to keep"]);
    let zod = json!({ "a": { "inputSchema": { "def": { "type": "object" }, "type": "object" } } });
    assert!(read(zod).unwrap_err().to_string().contains("z.toJSONSchema"));
}

#[test]
fn text_stays_text() {
    let text =
        "'''\"\"\"\n[tools.x]\r\n} fn on_end(a, b) { /* ${1} {{name}} \\u0041 \u{1b}[2J \u{7f} é'";
    let schema = json!({ "type": "object", "properties": { text: { "description": text } } });
    let list = json!([{ "name": "a", "description": text, "input_schema": schema }]);
    let scratch = imported(list.to_string());
    assert_eq!(offered(&scratch), list);
    assert_eq!(
        fs::read_to_string(scratch.path("desk/tools.rhai"))
            .unwrap()
            .lines()
            .filter(|it| it.starts_with("fn "))
            .count(),
        1
    );
}

#[test]
fn a_list_just_within_the_limit_is_read_and_one_past_it_is_not() {
    let of_size = |bytes: usize| {
        let list = r#"[{"name": "a"}]"#;
        let padded = format!("{list}{}", " ".repeat(bytes - list.len()));
        NewWorld::from_tools(padded.as_bytes()).map(drop).map_err(|it| it.to_string())
    };
    assert_eq!(of_size(4 << 20), Ok(()));
    assert!(of_size((4 << 20) + 1).unwrap_err().contains("limit of 4 MiB"));
}
