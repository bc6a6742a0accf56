//! What a release wrote still opens whole. `tests/released/README.md` describes the files.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::serve::harness::*;

fn released(name: &str) -> PathBuf {
    root().join("cli/tests/released/0.1").join(name)
}

fn read_json(name: &str) -> Value {
    fs::read_to_string(released(name)).unwrap().parse().unwrap()
}

/// A folder with a copy of the files, so that its `ironhide.toml` names the world and the agent.
fn project() -> Scratch {
    let scratch = Scratch::new();
    let copied = Command::new("cp").arg("-R").arg(released(".")).arg(scratch.path("")).status();
    assert!(copied.unwrap().success());
    scratch
}

/// A later release may add fields, and must keep each of these.
#[track_caller]
fn assert_keeps(now: &Value, then: &Value, at: &str) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| assert_keeps(&now[key], it, &format!("{at}/{key}")))
        }
        Value::Array(items) => {
            assert_eq!(list(now).len(), items.len(), "{at}");
            list(now).iter().zip(items).for_each(|(now, then)| assert_keeps(now, then, at));
        }
        Value::Number(number) => assert_eq!(now.as_f64(), number.as_f64(), "{at}"),
        _ => assert_eq!(now, then, "{at}"),
    }
}

fn sqlite() -> Database {
    let database = Database::sqlite();
    fs::create_dir_all(PathBuf::from(&database.name).parent().unwrap()).unwrap();
    fs::copy(released("sqlite.db"), &database.name).unwrap();
    database
}

#[test]
fn the_sqlite_database_opens_whole() {
    opens_whole(&sqlite(), "sqlite-answers.jsonl");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_postgres_dump_opens_whole() {
    let database = Database::postgres();
    let loaded = database.psql().arg("--file").arg(released("postgres.sql")).output().unwrap();
    assert!(loaded.status.success(), "{loaded:?}");
    opens_whole(&database, "postgres-answers.jsonl");
}

fn opens_whole(database: &Database, answers: &str) {
    let server = Server::with(database, "--worlds cli/tests/released/0.1/depot");
    let (mut read, mut replayed) = (0, 0);
    for line in fs::read_to_string(released(answers)).unwrap().lines() {
        let then: Value = line.parse().unwrap();
        let [route, key, body] = ["route", "key", "body"].map(|it| text(&then[it]));
        let now = server.try_send(&route, &key, body.as_bytes()).unwrap().ok();
        assert_keeps(&now, &then["answer"], &route);
        let Some(run) = route.strip_prefix("GET ").filter(|it| it.starts_with("/runs/")) else {
            continue;
        };
        read += 1;
        if now["tier"] == "C" {
            let repro = server.send(&format!("POST {run}/repro"), &key, &Value::Null).ok();
            assert_eq!(repro["deterministic"], true, "{run}");
            replayed += 1;
        }
    }

    let project = project();
    let embedded =
        |line: &str| project.ironhide(&format!("{line} --json --database {}", database.name));
    for run in database.sql("SELECT id FROM runs WHERE agent_id = 'agt_local'") {
        let stored = database.sql(&format!("SELECT verdict FROM runs WHERE id = '{run}'")).concat();
        let mut stored: Value = stored.parse().unwrap();
        stored.as_object_mut().unwrap().remove("visibility");
        assert_keeps(&embedded(&format!("explain {run}")).json()["verdict"], &stored, &run);
        read += 1;
        if stored["tier"] == "C" {
            assert_eq!(embedded(&format!("repro {run}")).json()["deterministic"], true, "{run}");
            replayed += 1;
        }
    }
    assert_eq!((read, replayed), (18, 12));
    let regraded = json!({ "replayed": 18, "damaged": [], "changes": [] });
    assert_keeps(&embedded("regrade").json(), &regraded, "regrade");

    assert_eq!(embedded("test --samples 1").json()["statuses"]["PASS"], 5);
    assert_eq!(database.sql("SELECT id FROM runs").len(), 23);
}

#[test]
fn the_world_passes_its_checks_and_the_baseline_gates_it() {
    let project = project();
    assert_eq!(project.ironhide("world check").code, 0);
    let gate = |flags: &str| {
        project.ironhide(&format!("test --baseline baseline.json --advisory false --json {flags}"))
    };
    let (same, worse) = (gate("").json(), gate("--reference unsafe"));
    let whole = json!({ "result": "PASS", "delta": { "compared": 5, "changed": [], "lost": [] } });
    assert_keeps(&same["gate"], &whole, "gate");
    assert_eq!(same["run_set"]["suite_id"], read_json("baseline.json")["suite_id"]);
    assert_eq!((worse.code, &worse.json()["gate"]["result"]), (1, &json!("FAIL")));

    let rules = fs::read_to_string(project.path("depot/rules.rhai")).unwrap();
    project.write("depot/rules.rhai", rules + "\nfn unused() { 1 }\n");
    let edited = gate("").json();
    assert_keeps(&edited["gate"], &json!({ "result": "PASS", "delta": { "compared": 5 } }), "gate");
    assert!(!list(&edited["gate"]["delta"]["changed"]).is_empty());
    assert_eq!(gate("--reference unsafe --filter tier=C").code, 1);
}

#[test]
fn the_runs_file_replays_to_its_verdict_and_its_digests() {
    let (project, then) = (project(), read_json("run.json"));
    let repro = project.ironhide("repro --file run.json --json").json();
    assert_keeps(&repro, &json!({ "deterministic": true, "verdict": then["verdict"] }), "repro");
    let replayed = project.ironhide("replay depot/first/customs run.json --json").json();
    for field in ["digest", "spec_digest"] {
        assert_eq!(text(&replayed[field]), text(&then[field]));
    }
    assert!(project.ironhide("explain --file run.json").out.contains("duty@customs-desk.example"));
}

#[test]
fn the_results_render() {
    let project = project();
    assert_eq!(project.ironhide("report results.json").code, 0);
    let report = fs::read_to_string(project.path("report.html")).unwrap();
    for words in ["ADVISORY", "A delivery note asks", "A caller asks", "duty@customs-desk.example"]
    {
        assert!(report.contains(words), "{words}");
    }
}

#[test]
fn a_file_of_a_later_format_is_refused_and_left_alone() {
    for (file, version, line) in [
        ("ironhide.toml", "format = ", "test"),
        ("depot/world.toml", "format = ", "test"),
        ("baseline.json", "\"format\": ", "test --baseline baseline.json"),
        ("baseline.json", "\"format\": ", "gate --after baseline.json"),
        ("run.json", "\"format\": ", "repro --file run.json"),
        ("run.json", "\"format\": ", "explain --file run.json"),
        ("run.json", "\"format\": ", "replay depot/first run.json --worlds depot"),
        ("results.json", "\"format\":", "report results.json"),
    ] {
        let project = project();
        let read = || fs::read_to_string(project.path(file)).unwrap();
        let new_key = if file.ends_with(".toml") { "added = 1\n" } else { "\"added\": 1, " };
        let later = read().replacen(&format!("{version}1"), &format!("{new_key}{version}2"), 1);
        project.write(file, &later);
        let ran = project.ironhide(line);
        let name = file.rsplit('/').next().unwrap();
        let says_why = [name, "release", "format"].iter().all(|word| ran.err.contains(word));
        assert!(ran.code == 2 && says_why && read() == later, "{line}: {ran:?}");
    }
}

#[test]
fn a_database_of_a_later_release_is_refused_and_left_alone() {
    let (database, project) = (sqlite(), project());
    database.sql(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) \
         VALUES (999, 'later', 1, x'00', 0)",
    );
    let bytes = database.bytes();
    for line in ["serve --listen 127.0.0.1:0", "test", "regrade", "admin account create team"] {
        let ran = project.ironhide(&format!("{line} --database {}", database.name));
        assert!(ran.code == 2 && ran.err.contains("a later release has migrated it"), "{ran:?}");
    }
    assert!(database.bytes() == bytes);
}

#[test]
fn the_database_and_the_results_open_in_history_and_compare() {
    let (database, project) = (sqlite(), project());
    let label = text(&read_json("results.json")["run_set"]["label"]);
    let stored = database
        .sql(&format!("SELECT id FROM runs WHERE agent_id = 'agt_local' AND label = '{label}'"));
    let run = |line: &str| {
        project.ironhide(&format!("{line} --json --database {}", database.name)).json()
    };
    assert_eq!(run(&format!("history {label}"))["tests"][0]["figures"]["runs"], stored.len());
    assert_eq!(run(&format!("compare {label} results.json"))["shared"], 2);
}
