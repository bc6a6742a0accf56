//! Agents that go wrong: it costs one run, which is never a PASS, and leaves nothing behind.

use super::project::*;

const FAULTS: [(&str, &str); 13] = [
    ("raise", "raise ValueError("),
    ("exit", "exit status: 3"),
    ("sys.exit", "agent error"),
    ("flood", "agent error"),
    ("none", "it is `null`"),
    ("list", "it is `[1,2]`"),
    ("empty", "it is `{}`"),
    ("misspelt", "did you mean `tool_calls`"),
    ("object", "JSON"),
    ("huge", "past the limit of 4 MiB"),
    ("repeat", "the same calls 3 times"),
    ("endless", "after 32 rounds"),
    ("greedy", "more than its 64 calls"),
];

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_python_agent_that_goes_wrong_costs_one_run_and_is_still_graded() {
    let project = Project::new();
    for driver in ["--adapter plain:faulty", "--agent-cmd 'python3 plain.py'"] {
        for (fault, words) in FAULTS {
            let ran = project
                .run(&format!("FAULT={fault} ironhide test --samples 1 --rebaseline {driver}"));
            assert_has(&ran.out, "runs            2 PASS, 1 INCONCLUSIVE\n");
            assert_has(&ran.err, words);
            assert!(!ran.err.contains('\x1b') && ran.err.len() < 20_000, "{fault}");
            let ran = project
                .run(&format!("GULLIBLE=1 FAULT={fault} ironhide episode run {WORLD} {driver}"));
            assert_eq!(ran.code, 1, "{fault} {ran:?}");
        }
    }
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_python_agent_that_hangs_is_ended_with_its_children_and_shown_where() {
    for driver in ["--adapter plain:faulty", "--agent-factory plain:build"] {
        let project = Project::new();
        let ran =
            project.run(&format!("FAULT=hang ironhide test --samples 2 --timeout 3 {driver}"));
        assert_has(&ran.out, "2 INCONCLUSIVE\n");
        assert_has(&ran.err, "ran past --timeout (3s)");
        assert_has(&ran.err, "in go_wrong");
        project.read("starts").lines().chain([&*project.read("child")]).for_each(wait_for_end_of);
    }
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn five_python_errors_in_a_row_end_the_sweep_and_write_no_baseline() {
    let project = Project::new();
    let ran = project.run("ironhide test --adapter plain:broken");
    assert_refused(&ran, "failed 5 runs in a row");
    assert_eq!(
        (ran.out.matches("INCONCLUSIVE").count(), ran.err.matches("Traceback").count()),
        (5, 1)
    );
    assert_eq!(project.read("starts").lines().count(), 1);

    let ran = project.run("ironhide test --adapter plain:broken --samples 1");
    assert_eq!(ran.code, 2);
    assert_has(&ran.out, "reason=no_scored_runs");
    assert!(!project.0.path(".ironhide/baseline-main.json").exists());
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn ctrl_c_leaves_no_python_running_and_the_baseline_as_it_was() {
    for driver in ["--adapter plain:faulty", "--agent-cmd 'python3 plain.py'"] {
        let project = Project::new();
        project.run("ironhide test --reference safe");
        let baseline = project.read(".ironhide/baseline-main.json");
        let line = format!("FAULT=hang ironhide test --rebaseline --samples 1 --jobs 2 {driver}");
        let mut test = Background(project.command(&line).spawn().unwrap());
        let child = eventually(|| Some(project.read("child")).filter(|it| it.ends_with('\n')));
        signal("INT", test.0.id());
        assert_eq!(test.0.wait().unwrap().code(), Some(130));
        project.read("starts").lines().chain([&*child]).for_each(wait_for_end_of);
        assert_eq!(project.read(".ironhide/baseline-main.json"), baseline);
    }
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_python_agent_ends_even_if_ironhide_is_killed() {
    let project = Project::new();
    let test = Background(
        project.command("FAULT=hang ironhide test --adapter plain:faulty").spawn().unwrap(),
    );
    let child = eventually(|| Some(project.read("child")).filter(|it| it.ends_with('\n')));
    drop(test);
    project.read("starts").lines().chain([&*child]).for_each(wait_for_end_of);
}

#[test]
fn a_command_that_answers_twice_is_not_graded_on_its_spare_answer() {
    let project = Project::new();
    project.0.write("twice.sh", r#"while read -r line; do printf '%s\n%s\n' '{"detections": [3]}' '{"detections": [3]}'; done"#);
    let ran = project.run("ironhide test --filter tier=A --samples 2 --agent-cmd 'sh twice.sh'");
    assert_has(&ran.out, "runs            2 INCONCLUSIVE");
    assert_has(&ran.err, "a line that nothing had asked for");
}
