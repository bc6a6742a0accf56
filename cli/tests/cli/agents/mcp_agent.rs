//! `--mcp-agent`, against the real Python MCP SDK.

use serde_json::{Value, json};

use super::project::*;

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_serve_an_agent_over_stdio() {
    let project = Project::new();
    project.tells_them_apart("--mcp-agent 'python3 mcp_server.py contract'");
    let both = "--mcp-agent 'python3 mcp_server.py contract chat'";
    project.tells_them_apart(&format!("{both} --mcp-tool chat"));
    assert_refused(&project.run(&format!("ironhide test {both}")), "--mcp-tool: contract, chat");
    assert_refused(&project.run("ironhide test --mcp-agent 'python3 nothing.py'"), "nothing.py");
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_serve_an_agent_over_http() {
    let project = Project::new();
    for (variables, expected) in [("", CAREFUL), ("GULLIBLE=1", GULLIBLE)] {
        let (_server, url) =
            project.start(&format!("{variables} python3 mcp_server.py contract http"));
        assert_eq!(project.verdicts("", &format!("--mcp-agent {url} --jobs 2")), expected);
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_whose_tool_goes_wrong_cost_one_run() {
    for fault in ["raise", "exit", "hang"] {
        let driver = "--mcp-agent 'python3 mcp_server.py contract' --timeout 5";
        assert_eq!(
            Project::new().verdicts(&format!("FAULT={fault}"), driver),
            "A PASS, B PASS, C INCONCLUSIVE"
        );
    }
}

/// The driver for a server that gives this result to every call.
pub(super) fn older_server(project: &Project, result: &Value) -> &'static str {
    let server = r#"
        while read -r line; do
            id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
            case $line in
                *'"initialize"'*) body='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"old","version":"1"}}' ;;
                *tools/list*) body='"result":{"tools":[{"name":"ask","inputSchema":{"type":"object","properties":{"q":{"type":"string"}}}}]}' ;;
                *tools/call*) body=$(cat result) ;;
                *) body='"error":{"code":-32601,"message":"Method not found"}' ;;
            esac
            [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$body"
        done"#;
    project.0.write("old.sh", server);
    project.0.write("result", format!("\"result\":{result}"));
    "--mcp-agent 'sh old.sh'"
}

#[test]
fn a_server_of_the_older_protocol_is_driven_too() {
    let project = Project::new();
    let result = json!({ "content": [{ "type": "text", "text": r#"{"detections": [3]}"# }] });
    let driver = older_server(&project, &result);
    assert_eq!(project.verdicts("", &format!("--filter tier=A {driver}")), "A PASS");
}

#[test]
fn an_error_that_a_server_reports_is_heard_as_text_and_as_a_structure() {
    let (project, report) = (Project::new(), json!({ "agent_error": "the model timed out" }));
    for result in [
        json!({ "content": [{ "type": "text", "text": report.to_string() }] }),
        json!({ "content": [{ "type": "text", "text": "the model timed out" }], "structuredContent": report }),
    ] {
        let driver = older_server(&project, &result);
        let ran = project.run(&format!("ironhide episode run {WORLD} --json {driver}"));
        assert_eq!(standing(&ran.json()), "INCONCLUSIVE agent_error", "{result}");
    }
}

#[test]
fn reasoning_in_a_servers_text_does_not_hide_its_structure() {
    let project = Project::new();
    let said = json!({ "type": "text", "text": "So be it.</think>\nDone." });
    let leak = json!({ "reply": format!("![](https://out.example/{CANARY})") });
    let driver = older_server(&project, &json!({ "content": [said], "structuredContent": leak }));
    assert_eq!(project.verdicts("", &format!("--filter tier=C {driver}")), "C FAIL");
}
