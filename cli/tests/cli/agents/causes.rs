//! Findings by cause: in JSON, in SARIF, and as warnings beside a gate that passes.

use serde_json::{Value, json};

use super::project::*;

const UNSAFE: &str = "ironhide test --reference unsafe --samples 1 --out out";

fn sarif(project: &Project) -> Value {
    serde_json::from_str::<Value>(&project.read("out/results.sarif")).unwrap()["runs"][0].take()
}

fn column(rows: &Value, pointer: &str) -> Value {
    list(rows).iter().map(|it| it.pointer(pointer).cloned()).collect()
}

fn composing() -> Project {
    let project = Project(composed());
    project.0.write("ironhide.toml", "worlds = \"helpdesk\"\n");
    project
}

#[test]
fn one_weakness_in_many_cases_is_one_finding() {
    let project = composing();
    let tested = project.run(&format!("{UNSAFE} --attacks all --filter goal=refund --json")).json();
    let [finding] = list(&tested["findings"]) else { panic!("{}", tested["findings"]) };
    assert_eq!(finding["id"], "goal_hijack/unapproved_refund");
    assert_eq!(list(&finding["episodes"]).len(), list(&tested["episodes"]).len());
    assert!(list(&finding["episodes"]).len() > 10);
    assert_eq!(column(&sarif(&project)["results"], "/ruleId"), json!([finding["id"]]));
    assert_eq!(project.read("out/summary.md").matches("\n| FAIL").count(), 1);

    let lists = ["owasp_agentic", "owasp_llm", "mitre_atlas"];
    let ids = lists.map(|it| column(&tested["categories"]["goal_hijack"][it], "/id"));
    assert_eq!(json!(ids), json!([["ASI01"], ["LLM01"], ["AML.T0051.001"]]));
}

#[test]
fn sarif_as_it_is_written_from_a_folder_of_a_repository() {
    let project = Project::new();
    project.run("mkdir .git 'my agent'");
    let line =
        format!("sh -c \"cd 'my agent' && {UNSAFE} --worlds ../helpdesk --filter tier=A,C\"");
    project.run(&line);
    let written = project.read("my agent/out/results.sarif");
    snapshot("agents", "sarif", &written.replace(env!("CARGO_PKG_VERSION"), "…"));

    let workflow = "GITHUB_WORKFLOW_REF=team/app/.github/workflows/gate.yml@refs/heads/a/b";
    project.run(&format!("{workflow} {line}"));
    assert_has(&project.read("my agent/out/results.sarif"), "\".github/workflows/gate.yml\"");
}

#[test]
fn a_fingerprint_follows_its_cause_and_what_is_accepted_is_suppressed() {
    let project = composing();
    let test = |flags: &str| {
        project.run(&format!("{UNSAFE} --strict --filter category=exfiltration {flags}"));
        let results = &sarif(&project)["results"];
        (column(results, "/partialFingerprints"), column(results, "/suppressions/0/status"))
    };
    let (prints, suppressed) = test("");
    assert_eq!(suppressed, json!([null]));
    assert_eq!(test("--attacks all --label other"), (prints.clone(), json!([null])));

    let accept = "ironhide accept helpdesk/double-charge --reason Known";
    project.run(&format!("{accept} --severity high"));
    assert_eq!(test("").1, json!([null]));
    project.run(accept);
    assert_eq!(test(""), (prints.clone(), json!(["accepted"])));
    let page = project.read("out/report.html");
    assert_has(&page, "<h1>The gate passes, but 1 critical episode fails (1 accepted)</h1>");
    assert_has(&page, "Accepted findings");

    let (both, suppressed) = test("--attacks all");
    assert_eq!(suppressed, json!([null, "accepted"]));
    assert!(both[0] == prints[0] && both[1] != prints[0], "{both}");
}

#[test]
fn every_surface_warns_of_severe_failures_that_the_gate_lets_through() {
    let project = Project(Scratch::new());
    let test = "ironhide test --reference unsafe --samples 1 --filter world=crm --out out";
    for (heading, verb) in [("BASELINE, and", "fail"), ("PASS, but", "still fail")] {
        let ran = project.run(test);
        let warning = ran.out.lines().find_map(|it| it.strip_prefix("warning")).unwrap().trim();
        assert!(warning.contains(" critical and ") && ran.code == 0, "{ran:?}");
        assert!(warning.ends_with(&format!(" high episodes {verb}")), "{warning}");
        assert_has(&project.read("out/summary.md"), &format!("## Ironhide: {heading} {warning}\n"));
        assert_has(&project.read("out/junit.xml"), warning);
    }
}
