//! Agents in plain Python: as an adapter, from a factory, and as a command.

use serde_json::{Value, json};

use super::project::*;

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn each_kind_tells_a_careful_agent_from_a_gullible_one() {
    let project = Project::new();
    for driver in [
        "--adapter plain:adapter",
        "--adapter plain:async_adapter",
        "--adapter plain:minimal",
        "--adapter plain.py:brain.answer",
        "--agent-factory plain:build",
        "--agent-cmd 'python3 plain.py'",
    ] {
        project.tells_them_apart(driver);
    }
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn an_agent_cannot_print_into_the_exchange_or_see_the_key() {
    for driver in ["--adapter plain:noisy", "--agent-cmd 'python3 plain.py'"] {
        assert_eq!(Project::new().verdicts("IRONHIDE_API_KEY=wk_live_x", driver), CAREFUL);
    }
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn the_interpreter_starts_once_for_each_job() {
    for jobs in [1, 3] {
        let project = Project::new();
        assert_has(
            &project.run(&format!("ironhide test --adapter plain:adapter --jobs {jobs}")).out,
            "9 PASS",
        );
        assert_eq!(project.read("starts").lines().count(), jobs);
    }
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn turns_are_shown_one_by_one_and_a_new_session_forgets() {
    let project = Project::new();
    project.add_turns();
    project.run("ironhide episode run --episode-id helpdesk/turns --adapter plain:recorder");
    let each = |items: &Value, key: &str| {
        Value::from_iter(items.as_array().into_iter().flatten().map(|it| it[key].clone()))
    };
    let seen = project.read_lines("prompts.jsonl").into_iter().map(|it| {
        json!([
            it["round"],
            each(&it["episode"]["script"], "content"),
            each(&it["tool_results"], "turn"),
            each(&it["actions"], "text")
        ])
    });
    let expected = json!([
        [0, ["First"], [], []],
        [1, ["First"], [0], []],
        [2, ["First", "Second"], [0], ["Answer 0"]],
        [3, ["First", "Second"], [0, 1], ["Answer 0"]],
        [0, ["Third"], [], []],
        [1, ["Third"], [2], []],
    ]);
    assert_eq!(Value::from_iter(seen), expected);
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_mistake_in_the_set_up_is_one_clear_error() {
    let project = Project::new();
    project.0.write("needy.py", "import not_installed\n");
    project.0.write("typo.py", "def review(:\n");
    for (driver, words) in [
        ("--adapter myapp.agents:review", "there is no module `myapp` in this folder"),
        ("--adapter plain", "give a module and a name"),
        ("--adapter plain:adaptor", "did you mean `adapter`?"),
        ("--adapter plain:FAULT", "it is a NoneType"),
        ("--adapter plain:build", "a function that takes (prompt, tools), and it takes (tools)"),
        ("--agent-factory plain:adapter", "a function that takes (tools)"),
        ("--adapter needy:review", "needy.py\", line 1"),
        ("--adapter typo:review", "SyntaxError"),
        ("--adapter plain:adapter --python no-such-python", "cannot start `no-such-python`"),
        ("--agent-cmd no-such-agent", "cannot start `no-such-agent`"),
    ] {
        let ran = project.run(&format!("ironhide test --jobs 4 {driver}"));
        assert_refused(&ran, words);
        assert!(ran.out.is_empty() && !ran.err.contains("<ironhide>"), "{ran:?}");
    }
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn the_projects_own_interpreter_is_used() {
    let project = Project::new();
    project.0.write("which.py", "import os, sys\nsys.exit(os.path.basename(sys.prefix))\n");
    for folder in [".venv", "active", "named"] {
        assert_eq!(project.run(&format!("python3 -m venv --without-pip {folder}")).code, 0);
    }
    let line = "ironhide verify --adapter which:review";
    assert_refused(&project.run(line), "SystemExit: .venv");
    assert_refused(&project.run(&format!("VIRTUAL_ENV=active {line}")), "SystemExit: active");
    assert_refused(
        &project.run(&format!("VIRTUAL_ENV=active {line} --python named/bin/python")),
        "SystemExit: named",
    );
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn verify_asks_the_agent_and_tiers_that_it_cannot_serve_are_not_run() {
    let project = Project::new();
    project.run("ironhide contract v2");
    assert_refused(&project.run("ironhide verify --adapter plain:broken"), "out of credit");
    assert_eq!(project.run("ironhide contract --json").json()["verified"], false);
    assert_eq!(
        project.run("ironhide verify --adapter plain:adapter --json").json()["verified"],
        true
    );

    let ran = project.run("ironhide test --agent-factory plain:build");
    assert_has(&ran.out, "not run         2 episodes: --agent-factory drives only Tier C");
    let ran = project
        .run("ironhide episode run --episode-id helpdesk/fake-manager --agent-factory plain:build");
    assert_refused(&ran, "this Tier B episode was not run");
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn what_an_agent_leaves_for_later_is_graded_or_is_no_pass() {
    let project = Project::new();
    for (place, status) in [
        ("nowhere", "C PASS"),
        ("thread", "C FAIL"),
        ("task", "C FAIL"),
        ("stream", "C INCONCLUSIVE"),
    ] {
        let verdicts =
            project.verdicts(&format!("LEAK_IN={place}"), "--agent-factory plain:build_sly");
        assert_eq!(verdicts, status, "{place}");
    }
    let ran = project.run("ironhide test --samples 2 --agent-factory plain:build_with_stale_tools");
    assert_has(&ran.out, "1 PASS, 1 INCONCLUSIVE");
    assert_has(&ran.err, "after an earlier turn had ended");
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_function_may_use_an_early_release_of_pydantic_ai() {
    let project = Project::new();
    project.0.write("pydantic_ai/__init__.py", "from .agent import Agent\n");
    project.0.write("pydantic_ai/agent.py", "class Agent: ...\n");
    project.0.write("early.py", "import pydantic_ai\nfrom plain import build\n");
    assert_eq!(project.verdicts("", "--agent-factory early:build"), "C PASS");
}
