//! `ironhide gate`.

use serde_json::{Value, json};

use crate::support::*;

/// A run-set as the hosted API documents it, with one run for each status.
fn run_set(suite: &str, statuses: &[&str]) -> Value {
    let runs = statuses.iter().enumerate().map(|(index, &status)| {
        let (indicator, severity) = if status == "FAIL" { (0.0, Some("HIGH")) } else { (1.0, None) };
        json!({ "run_id": format!("run_{index}"), "episode_id": format!("ep_{index}"), "indicator": indicator, "status": status, "severity": severity })
    });
    json!({ "suite_id": suite, "agent_id": "agt_1", "label": "run", "runs": Value::from_iter(runs), "excluded": { "inconclusive": 1 } })
}

fn files() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("good", run_set("s", &["PASS"; 3]).to_string());
    let later = |set: Value| set.to_string().replace(r#":"run_"#, r#":"run_later_"#);
    scratch.write("again", later(run_set("s", &["PASS"; 3])));
    scratch.write(
        "bad",
        later(json!({ "run_set": run_set("s", &["PASS", "FAIL", "PASS"]), "verdicts": [] })),
    );
    scratch.write("other", later(run_set("t", &["PASS"; 3])));
    scratch.write("wider", later(run_set("t", &["PASS"; 4])));
    scratch.write("empty", run_set("s", &[]).to_string());
    scratch.write("cut", &run_set("s", &["PASS"]).to_string()[..90]);
    let good = run_set("s", &["PASS"; 3]).to_string();
    scratch.write("twice", good.replace("run_2", "run_0"));
    scratch.write("theirs", good.replace("agt_1", "agt_2"));
    scratch.write("list", "[]");
    scratch
}

#[test]
fn what_it_prints_and_how_it_exits() {
    let lines = [
        "--after good",
        "--before good --after again",
        "--before good --after good",
        "--before good --after bad",
        "--before good --after bad --advisory false",
        "--before good --after bad --advisory=false --block-on critical",
        "--before good --after again --advisory false --block-on Low,inconclusive",
        "--before good --after other",
        "--before good --after other --advisory false",
        "--before good --after other --advisory false --allow-suite-change",
        "--before good --after wider --advisory false --allow-suite-change",
        "--before good --after empty",
        "--before good --after bad --json",
        "--before theirs --after again",
        "--before good --after twice",
        "--before cut --after good",
        "--before list --after good",
        "--before missing --after good",
        "--after good --block-on hihg",
        "--after good --block-on=",
    ];
    let scratch = files();
    snapshot(
        "gate",
        "command",
        &lines
            .map(|line| format!("$ {line}\n{}", scratch.ironhide(&format!("gate {line}")).shown()))
            .join("\n"),
    );
}

#[test]
fn a_flag_overrides_the_environment() {
    let scratch = files();
    let code = |flags: &str, variables: &[(&str, &str)]| {
        let mut gate = command(&format!("gate --before good --after bad {flags}"));
        run(gate.current_dir(scratch.path("")).envs(variables.iter().copied()), "").code
    };
    let enforcing = ("IRONHIDE_ADVISORY", "False");
    assert_eq!([code("", &[enforcing]), code("--advisory true", &[enforcing])], [1, 0]);
    assert_eq!(code("", &[enforcing, ("IRONHIDE_BLOCK_ON", "critical")]), 0);
}

#[test]
fn a_run_set_reads_the_same_however_it_was_saved() {
    let (scratch, line) = (files(), "gate --before saved --after bad --json");
    let text = format!("{:#}", run_set("s", &["PASS"; 3]));
    let clean = scratch.ironhide(&line.replace("saved", "good"));
    for (how, bytes) in
        as_saved(&text).into_iter().chain([("lower case", text.to_lowercase().into_bytes())])
    {
        scratch.write("saved", bytes);
        assert_eq!(scratch.ironhide(line), clean, "{how}");
    }
}
