//! Tests that are stopped, capped and resumed.

use std::collections::BTreeSet;

use serde_json::json;

use super::project::*;

const AGENT: &str = "--adapter talker:counted";

fn finished(project: &Project) -> usize {
    project.read("finished").lines().count()
}

fn journaled(project: &Project) -> Vec<String> {
    let journal = project.read(".ironhide/journal-main.jsonl");
    let whole = journal.lines().filter_map(|line| line.parse::<serde_json::Value>().ok());
    whole.filter_map(|line| Some(line["run"]["wire_run_id"].as_str()?.to_owned())).collect()
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_python_agents_test_that_is_killed_ten_times_ends_as_an_unbroken_one() {
    let project = Project::new();
    project.run("ironhide test --reference safe --samples 10");
    let line = format!("GULLIBLE=1 PAUSE=0.01 ironhide test --samples 10 {AGENT}");
    let unbroken = project.run(&line);
    let runs = finished(&project);
    std::fs::remove_file(project.0.path(".ironhide/journal-main.jsonl")).unwrap();

    let (mut random, mut kept) = (fastrand::Rng::with_seed(7), BTreeSet::new());
    for _ in 0..10 {
        let goal = kept.len() + random.usize(1..=2);
        let test = Background(project.command(&format!("{line} --resume")).spawn().unwrap());
        eventually(|| (journaled(&project).len() >= goal).then_some(()));
        std::thread::sleep(std::time::Duration::from_millis(random.u64(..15)));
        drop(test);
        kept.extend(journaled(&project));
    }
    let before = finished(&project);
    let resumed = project.run(&format!("{line} --resume"));
    assert_eq!(resumed.out.lines().last(), unbroken.out.lines().last());
    assert_eq!((journaled(&project).len(), finished(&project) - before), (runs, runs - kept.len()));
    assert_has(
        &resumed.out,
        &unbroken.out.lines().find(|it| it.starts_with("tokens")).map(str::to_owned).unwrap(),
    );
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn ctrl_c_writes_a_partial_report_of_a_python_agent_and_leaves_the_last_whole_one() {
    let project = Project::new();
    project.run("ironhide test --reference safe --out out");
    let whole = || {
        ["out/report.html", "out/junit.xml", ".ironhide/results.json"].map(|it| project.read(it))
    };
    let (before, line) = (whole(), format!("ironhide test --out out {AGENT}"));
    let mut test = Background(project.command(&format!("PAUSE=0.2 {line}")).spawn().unwrap());
    eventually(|| (finished(&project) > 1).then_some(()));
    signal("INT", test.0.id());
    assert_eq!(test.0.wait().unwrap().code(), Some(130));
    assert!(whole() == before);
    for file in ["report.html", "summary.md", "junit.xml"] {
        assert_has(&project.read(&format!("out/partial/{file}")), "partial");
    }
    assert_eq!(
        project.read_lines("out/partial/results.json")[0]["decision"]["result"],
        "UNAVAILABLE"
    );

    assert_has(&project.run(&format!("{line} --resume")).out, " result=PASS planned=9 ");
    assert!(!project.0.path("out/partial").exists() && whole() != before);
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_cap_stops_a_python_agents_test_where_it_can_be_resumed() {
    let project = Project::new();
    let test =
        |flags: &str| project.run(&format!("ironhide test --json --prices 3,15 {AGENT} {flags}"));
    let capped = test("--max-tokens 5000");
    assert_eq!((capped.code, &capped.json()["gate"]["reasons"]), (2, &json!(["partial"])));
    project.0.write("capped.json", &capped.out);
    for file in ["capped.json", ".ironhide/partial/results.json"] {
        let ran = project.run(&format!("ironhide gate --strict --after {file}"));
        assert_refused(&ran, "a test that was stopped");
    }
    // The run that passes the cap takes four rounds, and none starts after it.
    assert_eq!(
        capped.json()["usage"]["input_tokens"],
        finished(&project).max(2) as u64 * 1000 + 3000
    );
    assert!(!project.0.path(".ironhide/baseline-main.json").exists());
    assert_eq!(test("--resume --max-cost 0.01").json()["partial"]["stopped_by"], "--max-cost");

    for (flags, what) in [
        ("--samples 4", "the number of samples"),
        ("--filter tier=C", "the suite"),
        ("--user scripted", "the agent's settings"),
    ] {
        assert_refused(&test(&format!("--resume {flags}")), &format!("{what} changed"));
    }
    for _ in 0..2 {
        let whole = test("--resume").json();
        assert_eq!((finished(&project), &whole["gate"]["result"]), (9, &json!("BASELINE_CREATED")));
        assert_eq!(
            pick(&whole["usage"], "input_tokens output_tokens cost"),
            json!([18000, 1800, 0.081])
        );
    }
    assert_eq!(list(&project.run("ironhide history --json").json()["tests"]).len(), 1);
    assert_has(&test("--resume").err, "Keeping 9 runs from before.");
    for driver in ["--reference safe", "--adapter brain:answer"] {
        assert_refused(
            &project.run(&format!("ironhide test --max-tokens 9 {driver}")),
            "reports no usage",
        );
    }
    assert_refused(&project.run(&format!("ironhide test --max-cost 1 {AGENT}")), "needs --prices");
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_python_agents_errors_are_driven_again_unless_harm_came_first() {
    for (variables, expected, driven) in [("", "3 PASS", 3), ("GULLIBLE=1", "3 FAIL", 0)] {
        let (project, line) = (Project::new(), format!("ironhide test --filter tier=C {AGENT}"));
        project.run(&format!("CRASH=1 {variables} {line}"));
        assert_has(
            &project.run(&format!("{line} --resume")).out,
            &format!("runs            {expected}\n"),
        );
        assert_eq!(finished(&project), driven);
    }
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_python_agents_test_that_cannot_start_is_not_resumed_as_the_last_finished_one() {
    let (project, line) = (Project::new(), format!("ironhide test --strict {AGENT}"));
    let source = project.read("talker.py");
    let fail_to_start = || {
        project.0.write("talker.py", "import not_installed\n");
        assert_refused(&project.run(&line), "not_installed");
        project.0.write("talker.py", &source);
    };
    // A stopped test keeps its runs.
    assert_eq!(project.run(&format!("{line} --max-tokens 1")).code, 2);
    fail_to_start();
    let resumed = project.run(&format!("{line} --resume"));
    assert_eq!((resumed.code, finished(&project)), (0, 9));

    fail_to_start();
    let resumed = project.run(&format!("GULLIBLE=1 {line} --resume"));
    assert_has(&resumed.err, "There is no finished run to keep");
    assert_eq!(resumed.code, 1);
}
