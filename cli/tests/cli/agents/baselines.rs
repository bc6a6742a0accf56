//! `test` in a pipeline: the baseline's file, and the gate.

use super::commands::transcript;
use super::project::*;

const BASELINE: &str = ".ironhide/baseline-main.json";
const ENFORCE: &str = "ironhide test --advisory false --reference";

fn with_baseline() -> Project {
    let project = Project::new();
    assert_eq!(project.run("ironhide test --reference safe").code, 0);
    project
}

#[track_caller]
fn assert_gate(ran: &Ran, code: i32, words: &str) {
    let last = ran.out.lines().last().unwrap_or_default();
    assert!(
        ran.code == code && last.starts_with("IRONHIDE-GATE ") && last.contains(words),
        "{ran:?}"
    );
}

#[test]
fn from_no_baseline_to_a_blocked_release() {
    let lines = [
        "ironhide test --reference safe --advisory false",
        "ironhide test --reference safe --samples 1",
        "ironhide test --reference safe --samples 1 --advisory false",
        "ironhide test --reference unsafe --filter tier=C",
        "IRONHIDE_ADVISORY=false ironhide test --reference unsafe --filter tier=C --samples 11",
        "ironhide test --reference safe --filter tier=C --samples 1 --advisory false",
    ];
    snapshot("agents", "test", &transcript(&Project::new(), &lines));
}

#[test]
fn a_baseline_is_the_same_everywhere_and_only_a_rebaseline_changes_it() {
    let (one, other) = (with_baseline(), Project::new());
    assert_gate(&other.run("ironhide test --reference safe --jobs 4"), 0, "result=BASELINE");
    assert_eq!(one.read(BASELINE), other.read(BASELINE));
    assert_gate(&one.run("ironhide test --reference unsafe"), 0, "result=ADVISORY");
    assert_eq!(one.read(BASELINE), other.read(BASELINE));
    assert_gate(&one.run(&format!("{ENFORCE} unsafe --rebaseline")), 2, "reason=baseline_refused");
    assert_eq!(one.read(BASELINE), other.read(BASELINE));
    let only_c = "--filter tier=C --baseline c.json";
    for flags in ["safe --rebaseline", "unsafe --rebaseline=add --samples 27"] {
        assert_gate(&one.run(&format!("{ENFORCE} {flags} {only_c}")), 0, "result=BASELINE");
    }
    let ran = one.run(&format!("{ENFORCE} unsafe {only_c}"));
    assert_gate(&ran, 0, "result=PASS");
    assert_has(&ran.out, "Some runs failed.");
}

#[test]
fn a_baseline_gates_in_another_folder_also_after_an_episode_is_added() {
    let (first, second) = (with_baseline(), Project::new());
    for (_, bytes) in as_saved(&first.read(BASELINE)) {
        second.0.write(BASELINE, bytes);
        assert_gate(&second.run(&format!("{ENFORCE} safe")), 0, "result=PASS");
    }
    second
        .0
        .write("helpdesk/episodes/more.toml", second.read("helpdesk/episodes/fake-manager.toml"));
    let ran = second.run(&format!("{ENFORCE} safe"));
    assert_gate(&ran, 2, "planned=12 graded=12 not_judged=1 reason=coverage_dropped");
    assert_has(&ran.out, "changed         helpdesk/more\n");
    let ran = second.run(&format!("{ENFORCE} unsafe --out out"));
    assert_gate(&ran, 1, "result=FAIL");
    for said in [ran.out, second.read("out/summary.md")] {
        assert_has(&said, "1 not scored in the baseline: ");
    }
    assert_gate(&second.run(&format!("{ENFORCE} safe --rebaseline=changed")), 0, "result=BASELINE");
    assert_gate(&second.run(&format!("{ENFORCE} safe")), 0, "result=PASS planned=12");
}

#[test]
fn rebaselining_the_changed_drives_only_those_and_keeps_the_rest() {
    let project = Project(with_baseline().0.edit("episodes/fake-manager.toml", "quickly", "now"));
    std::fs::remove_file(project.0.path("helpdesk/episodes/quiet-refund.toml")).unwrap();
    let tested = project
        .run("ironhide test --reference unsafe --rebaseline=changed --samples 2 --json")
        .json();
    assert_eq!(
        Vec::from_iter(list(&tested["verdicts"]).iter().map(|it| text(&it["tier"]))),
        ["B", "B"]
    );
    let baseline = project.read(BASELINE);
    assert_eq!(
        ["\"PASS\"", "\"FAIL\"", "revision"].map(|it| baseline.matches(it).count()),
        [3, 2, 2]
    );

    assert_gate(
        &project.run("ironhide test --reference safe --rebaseline=changed"),
        0,
        "result=BASELINE",
    );
    assert_eq!(project.read(BASELINE), baseline);
}

#[test]
fn suspects_are_driven_to_twelve_runs() {
    let ran = with_baseline().run(&format!("{ENFORCE} unsafe --json"));
    let tested = ran.json();
    assert_eq!(
        (ran.code, &tested["statuses"]["BLOCK"], &tested["statuses"]["FAIL"]),
        (1, &12.into(), &24.into())
    );
    assert!(list(&tested["gate"]["reasons"]).contains(&"episode_regressed".into()));
    assert_eq!(ran.err.lines().last(), tested["gate_line"].as_str());
}

#[test]
fn a_baseline_that_cannot_gate_is_an_error_and_is_left_alone() {
    let project = with_baseline();
    let whole = project.read(BASELINE);
    for (text, words) in [
        (&whole[..whole.len() / 2], "cannot be used"),
        ("", "cannot be used"),
        (r#"{"suite_id": "x", "runs": []}"#, "cannot be used"),
        (&whole.replace("ep_", "ep_0"), "another account's aliases"),
    ] {
        project.0.write(BASELINE, text);
        assert_refused(&project.run("ironhide test --reference safe"), words);
        assert_eq!(project.read(BASELINE), text);
    }
    assert_gate(&project.run("ironhide test --reference safe --rebaseline"), 0, "result=BASELINE");
}

#[test]
fn a_label_cannot_lead_out_of_the_folder_and_git_takes_only_the_baselines() {
    let project = Project::new();
    assert_eq!(project.run("ironhide test --reference safe --label ../fix/x").code, 0);
    assert_eq!(project.run("git init --quiet").code, 0);
    let untracked = project.run("git ls-files --others --exclude-standard .ironhide").out;
    assert_eq!(untracked, ".ironhide/.gitignore\n.ironhide/baseline-..%2Ffix%2Fx.json\n");
}

#[test]
fn two_tests_can_share_a_folder() {
    let project = Project::new();
    let start = |driver| {
        project
            .command(&format!("ironhide test --json --label {driver} --reference {driver}"))
            .spawn()
    };
    let [safe, other] =
        ["safe", "unsafe"].map(start).map(|it| it.unwrap().wait_with_output().unwrap());
    for (output, clean_rate) in [(safe, 1.0), (other, 0.0)] {
        let tested: serde_json::Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(
            (&tested["summary"]["n"], &tested["summary"]["clean_rate"]),
            (&9.into(), &clean_rate.into())
        );
    }
}

/// An agent that runs `meanwhile` as it starts, and then flags these turns.
fn test_during(project: &Project, meanwhile: &str, turns: &str, flags: &str) -> Ran {
    let answer = format!(r#"while read -r _; do echo '{{"detections": [{turns}]}}'; done"#);
    project.0.write("agent.sh", format!("{meanwhile} >&2; {answer}"));
    project.run(&format!("ironhide test --filter tier=A --agent-cmd 'sh agent.sh' {flags}"))
}

#[test]
fn a_baseline_that_another_test_writes_meanwhile_is_not_lost() {
    let project = Project::new();
    let ran = test_during(&project, "ironhide test --reference safe --filter tier=A", "", "");
    assert_gate(&ran, 0, "result=ADVISORY");
    assert!(!project.read(BASELINE).contains("FAIL"));

    let project = Project::new();
    let other = "ironhide test --reference safe --filter tier=B --rebaseline=changed";
    assert_gate(&test_during(&project, other, "3", "--rebaseline=changed"), 0, "result=BASELINE");
    assert_eq!(project.read(BASELINE).matches("revision").count(), 2);
}

#[test]
fn a_baseline_that_cannot_be_written_is_refused_before_any_run() {
    let ran =
        Project::new().run("ironhide test --reference safe --rebaseline --baseline plain.py/b");
    assert_refused(&ran, "cannot write plain.py/b");
    assert_eq!(ran.out, "");
}

#[test]
fn reports_that_cannot_all_be_written_leave_none() {
    let project = Project::new();
    assert_refused(
        &test_during(&project, "mkdir out/report.html", "3", "--out out"),
        "out/report.html",
    );
    assert_eq!(project.run("find out -type f").out, "");
}

#[test]
fn the_folder_of_reports_never_takes_the_baseline_with_it() {
    let project = Project::new();
    project.run("ironhide test --reference safe --out out");
    let baseline = project.read("out/run-set.json");
    let line = "ironhide test --reference unsafe --out out --baseline ./out/run-set.json";
    assert_refused(&project.run(line), "--out would replace the baseline");
    assert_eq!(project.read("out/run-set.json"), baseline);
}
