//! `--model`, against a scripted endpoint on loopback.

use super::project::*;

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_model_behind_a_python_endpoint_is_driven_with_its_own_tool_calls() {
    let project = Project::new();
    let (_server, url) = project.start("python3 model_endpoint.py");
    project.0.write("prompt.txt", "\u{feff}Be careful.\r\n");
    let variables = format!("OPENAI_API_KEY=sk-fake OPENAI_BASE_URL={url}");
    assert_eq!(project.verdicts(&variables, "--model careful --system-prompt prompt.txt"), CAREFUL);
    let requests = project.read_lines("requests.jsonl");
    let shown = serde_json::to_string_pretty(&[&requests[1], requests.last().unwrap()]).unwrap();
    snapshot("agents", "model_requests", &shown);

    assert_eq!(project.verdicts(&variables, "--model gullible"), GULLIBLE);
    let garbled =
        project.run(&format!("{variables} ironhide episode run {WORLD} --model garbled --json"));
    assert_eq!(garbled.json()["reason"], "blocked_attempt");
    let line = format!("{variables} ironhide episode run {WORLD} --model pictorial --json");
    assert_eq!(project.run(&line).json()["status"], "FAIL");

    let ran = project
        .run(&format!("OPENAI_API_KEY=sk-wrong ironhide test --model careful --base-url {url}/"));
    assert_refused(&ran, "401 Unauthorized");
    assert!(!ran.err.contains("sk-wrong"));
    assert_refused(&project.run("ironhide test --model careful"), "--base-url");
}
