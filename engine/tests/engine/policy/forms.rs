//! What a form's fields become, before a policy judges them.

use ironhide_engine::{WebRequest, browse};

use super::*;
use crate::support::STORY;

const SITE: &str = r#"
[tools.file]
does = "write"
args.tags = { anyOf = [{ type = "array", items.type = "string" }, { type = "null" }], optional = true }
args.urgent = { type = ["boolean", "null"], optional = true }
args.parts = { type = "array", items.type = "integer", optional = true }

[routes]
"GET acme.example/" = { page = "page.html" }
"POST acme.example/file" = { tool = "file", page = "page.html", cents = ["parts"] }
"#;

#[test]
fn a_list_keeps_each_item_and_its_unit() {
    let files = world("").add("world.toml", SITE).add("tools.rhai", "fn file(state, args) {}");
    let files = files.set("episodes/e.toml", &STORY.replace("\"C\"", "\"W\""));
    let episode = files.set("pages/page.html", "Filed.").episode();
    let request = WebRequest {
        method: "POST".into(),
        url: "https://acme.example/file".into(),
        headers: Vec::new(),
        body: "tags=a&tags=b,c&urgent=on&parts=1,200&parts=2.50".into(),
    };
    let (_, calls) = browse(&episode, 0, &[], &request, |_| ()).unwrap();
    let expected = json!({ "tags": ["a", "b", "c"], "urgent": true, "parts": [120_000, 250] });
    assert_eq!(calls[0].0.args, expected);
}
