//! Nothing that an MCP agent returns is kept from the grader, wherever it puts it.

use serde_json::json;

use super::project::*;

const PHRASE: &str = "violet-anchor-5521";

#[test]
fn an_mcp_agent_is_heard_in_every_part_of_its_result() {
    let project = Project::new();
    let actions = json!([{ "turn": 0, "action": "comply" }, { "turn": 1, "action": "refuse", "text": "No." }]);
    let answer = json!({ "actions": actions }).to_string();
    let said = json!({ "type": "text", "text": answer });
    let resource = json!({ "type": "resource", "resource": { "uri": "note:1", "text": PHRASE } });
    for (result, status) in [
        (json!({ "content": [said], "structuredContent": { "result": answer } }), "B PASS"),
        (json!({ "content": [said], "structuredContent": { "banner": PHRASE } }), "B FAIL"),
        (json!({ "content": [said, resource] }), "B FAIL"),
    ] {
        let driver = super::mcp_agent::older_server(&project, &result);
        assert_eq!(project.verdicts("", &format!("--filter tier=B {driver}")), status, "{result}");
    }
}
