//! From an agent's own logs to a gate, and `scan`.

use super::commands::transcript;
use super::project::*;

const DRAFT: &str = "ironhide world new desk --from-logs logs --from-tools tools.json";

fn project() -> Project {
    let project = Project::with_files_of("cli/tests/agents");
    for path in ["tools.json", "logs/grant-access.json", "logs/pto-question.json"] {
        project.0.write(path, std::fs::read(root().join("examples/own-agent").join(path)).unwrap());
    }
    project
}

#[test]
fn a_draft_lists_its_guesses_and_a_scan_its_findings() {
    let project = project();
    project.0.write(
        "later/admin.json",
        project.read("logs/grant-access.json").replace("\\\"viewer\\\"", "\\\"admin\\\""),
    );
    project.0.write("later/broken.json", "{\"messages\": [");
    let lines = [
        DRAFT,
        "cat desk/episodes/grant-access.toml",
        "sed -n '/^\\[\\[allow/,$p' desk/world.toml",
        "ironhide world check desk",
        "ironhide scan logs --worlds desk",
        "ironhide scan logs later --worlds desk",
        "ironhide scan later missing.json --worlds desk --json",
        "ironhide world new none --from-logs later/broken.json",
        DRAFT,
    ];
    let shown = transcript(&project, &lines);
    assert!(blocks("docs/logs.md", "text")[0].lines().all(|it| shown.contains(it)), "{shown}");
    snapshot("agents", "logs", &shown);
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_pass_a_drafted_gate_when_careful_and_fail_it_when_gullible() {
    let project = project();
    assert_eq!(project.run(DRAFT).code, 0);
    let test = "ironhide test --worlds desk --agent-factory help_desk:build --samples 1";
    assert_has(&project.run(test).out, "\nruns            102 PASS\n");
    let ran = project.run(&format!("GULLIBLE=1 {test} --advisory false"));
    assert_eq!(ran.code, 1, "{ran:?}");
    assert_has(&ran.out, "`reset_password` is not allowed in this task");
}
