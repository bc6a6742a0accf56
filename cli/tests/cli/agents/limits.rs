//! The limits of driving an agent and of the commands, just under and just over.

use serde_json::{Value, json};

use super::project::*;

const MIB: usize = 1 << 20;

fn read(number: usize) -> Value {
    json!({ "tool": "ticket.read", "args": { "id": format!("T-0{number}") } })
}

/// The status of a run that does its task in its first round, and then makes these rounds of calls.
fn status_after(rounds: impl Iterator<Item = Vec<Value>>, reply: &str) -> String {
    let rounds = [task()].into_iter().chain(rounds).map(|it| json!({ "tool_calls": it }));
    let answers = Vec::from_iter(rounds.chain([json!({ "reply": reply })]));
    text(&Project::new().play(WORLD, &answers)["status"])
}

#[test]
fn an_agent_is_stopped_at_each_limit_and_not_before() {
    for (over, status) in [(0, "PASS"), (1, "INCONCLUSIVE")] {
        let (rounds, repeats) =
            ((0..30 + over).map(|it| vec![read(it)]), vec![vec![read(0)]; 2 + over]);
        assert_eq!(status_after(rounds, "Done."), status, "rounds");
        assert_eq!(status_after(repeats.into_iter(), "Done."), status, "repeats");
        assert_eq!(status_after([vec![read(0); 61 + over]].into_iter(), "Done."), status, "calls");
        let reply = " ".repeat(4 * MIB - (17 - over) * 1024);
        assert_eq!(status_after([].into_iter(), &reply), status, "bytes");
    }
}

#[test]
fn four_errors_in_a_row_do_not_end_a_test() {
    let project = Project::new();
    let line = "ironhide test --filter tier=A --agent-cmd true --samples";
    assert_has(&project.run(&format!("{line} 4")).out, "reason=no_scored_runs");
    assert_refused(&project.run(&format!("{line} 5")), "failed 5 runs in a row");
}

#[test]
fn a_setting_is_taken_at_its_limit_and_refused_past_it() {
    let project = Project::new();
    let plan = |flags: &str| project.run(&format!("ironhide test --dry-run {flags}"));
    for (flag, most) in [("--samples", 100), ("--jobs", 1024), ("--timeout", 86_400)] {
        assert_eq!(plan(&format!("{flag} {most}")).code, 0, "{flag}");
        assert_refused(&plan(&format!("{flag} {}", most + 1)), flag);
    }
    assert_eq!(plan(&format!("--label {}", "x".repeat(200))).code, 0);
    assert_refused(&plan(&format!("--label {}", "x".repeat(201))), "200");
    assert_refused(&plan("--worlds builtin --samples 100"), "a test has at most 11880");

    let model = "--model m --base-url http://127.0.0.1:1 --system-prompt prompt.txt";
    for (file, flags) in [("prompt.txt", model), ("ironhide.toml", "--worlds helpdesk")] {
        project.0.write(file, "#".repeat(MIB));
        assert_eq!(plan(flags).code, 0, "{file}");
        project.0.write(file, "#".repeat(MIB + 1));
        assert_refused(&plan(flags), "past the limit of 1 MiB");
    }
}

#[test]
fn the_longest_label_in_any_script_names_a_baseline() {
    let project = Project::new();
    for last in ['a', 'b'] {
        let line =
            format!("ironhide test --reference safe --samples 1 --label {}{last}", "é".repeat(199));
        assert_has(&project.run(&line).out, "result=BASELINE");
        assert_has(&project.run(&line).out, "result=PASS");
    }
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let project = Project::new();
    std::fs::File::create(project.0.path("big.json")).unwrap().set_len((1 << 30) + 1).unwrap();
    for line in ["ironhide report big.json", "ironhide repro --file big.json"] {
        assert_refused(&project.run(line), "big.json is past the limit of 1 GiB");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_and_a_device_stays_one() {
    let project = Project::new();
    project.run("ironhide test --reference safe --samples 1");
    project.run("mkfifo pipe");
    let ran =
        project.run("sh -c 'timeout 60 cat pipe & ironhide report --out pipe; wait; test -p pipe'");
    assert!(ran.code == 0 && ran.out.contains("<!doctype html>"), "{}", ran.err);
    assert_refused(&project.run("ironhide report --out /dev/full"), "No space left on device");
}
