//! A database that is full, away or silent, and one that is restored from its backup.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::harness::*;

#[track_caller]
fn assert_unavailable(server: &Server, reply: &Reply, cause: &str) {
    assert_eq!(reply.refusal(), "503 database_unavailable");
    assert!(reply.headers.contains_key("retry-after") && !reply.body.to_string().contains(cause));
    let log = server.log();
    assert!(log.contains(cause) && !log.contains("hunter2"), "{log}");
}

/// `ironhide`, unable to make a file larger than some hundred kilobytes.
fn on_a_small_disk(line: &str) -> Command {
    let mut shell = Command::new("sh");
    let line = format!("trap '' XFSZ; ulimit -f 600; exec \"$0\" {line}");
    shell.args(["-c", &line, env!("CARGO_BIN_EXE_ironhide")]).current_dir(root());
    shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

#[test]
fn a_run_that_does_not_fit_on_the_disk_is_refused_and_the_others_are_kept() {
    let database = Database::sqlite();
    let serve = on_a_small_disk(&format!("serve --listen 127.0.0.1:0 --worlds {FIXTURES}"));
    let server = Server::spawn(&database, serve);
    let customer = Customer::new(&database, &server);
    let alias = customer.alias(&server, FEATURED_C);
    let [before, refused, after] = [1, 1 << 20, 1].map(|bytes| {
        customer.ask(&server, SUBMIT, json!({ "episode_id": alias, "reply": " ".repeat(bytes) }))
    });
    assert_unavailable(&server, &refused, "disk");
    let kept = [before, after].map(|reply| text(&reply.ok()["run_id"]));
    assert_eq!(database.sql("SELECT id FROM runs ORDER BY number"), kept);
    assert_eq!(database.sql("PRAGMA integrity_check"), ["ok"]);
}

#[test]
fn a_command_that_fills_the_disk_names_the_cause() {
    let scratch = Scratch::new();
    let mut test = on_a_small_disk("test --reference safe --worlds helpdesk --samples 100");
    let ran = run(test.current_dir(scratch.path("")), "");
    assert_eq!(
        (ran.code, ran.err.as_str()),
        (2, "error: cannot use the database: disk I/O error; the disk may be full\n")
    );
    assert!(!scratch.path(".ironhide/baseline-main.json").exists());
    let stored = scratch.ironhide("regrade --worlds helpdesk --json").json();
    assert_eq!(stored["replayed"], ran.out.lines().filter(|it| it.starts_with("PASS")).count());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_may_go_away_and_come_back_under_a_server_and_under_a_test() {
    let (database, scratch) = (Database::postgres(), Scratch::new());
    let server = Server::with(&database, &format!("--worlds {FIXTURES}/helpdesk"));
    let customer = Customer::new(&database, &server);
    let agent = r#"while read -r _; do
        touch "$1"; until [ -e gone ]; do sleep 0.05; done; echo '{"detections": [3]}'
    done"#;
    scratch.write("agent.sh", agent);
    let tests = [
        ("remote", format!("--url http://{}", server.address)),
        ("embedded", format!("--worlds helpdesk --database {}", database.name)),
    ];
    let tests = tests.map(|(name, flags)| {
        let mut test = command(&format!("test --filter tier=A --label {name} {flags} --agent-cmd"));
        test.arg(format!("sh agent.sh {name}")).env("IRONHIDE_API_KEY", &customer.key);
        let test = test.current_dir(scratch.path("")).spawn().unwrap();
        eventually(|| scratch.path(name).exists().then_some(()));
        test
    });

    database.stop();
    scratch.write("gone", "");
    assert_unavailable(&server, &customer.ask(&server, EPISODES, Value::Null), "it is down");
    assert_eq!(server.send("GET /readyz", "", &Value::Null).refusal(), "503 database_unavailable");
    server.send("GET /healthz", "", &Value::Null).ok();
    // The tests ask a little later, and each should be turned away too.
    std::thread::sleep(Duration::from_secs(1));
    database.start();
    for output in tests.map(|test| test.wait_with_output().unwrap()) {
        assert!(
            String::from_utf8_lossy(&output.stdout).contains("n=3 result=BASELINE"),
            "{output:?}"
        );
    }
    assert_eq!(database.sql("SELECT id FROM runs").len(), 6);
    server.send("GET /readyz", "", &Value::Null).ok();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_postgres_that_does_not_answer_is_given_up_on() {
    let database = Database::postgres();
    let server = Server::start(&database);
    let customer = Customer::new(&database, &server);
    let body = json!({ "episode_id": customer.alias(&server, FEATURED_C), "env_trace": [] });
    let mut psql = database.psql().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(psql.stdin.as_mut().unwrap(), "BEGIN; LOCK TABLE runs; SELECT 1;").unwrap();
    BufReader::new(psql.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

    std::thread::scope(|scope| {
        let read = scope.spawn(|| customer.ask(&server, COLLECT, Value::Null));
        for reply in [customer.ask(&server, SUBMIT, body.clone()), read.join().unwrap()] {
            assert_unavailable(&server, &reply, "did not answer within 15s");
        }
    });
    psql.wait().unwrap();
    let run = text(&customer.ask(&server, SUBMIT, body).ok()["run_id"]);
    assert_eq!(database.sql("SELECT id FROM runs"), [run]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_postgres_database_that_cannot_hold_every_letter_is_refused() {
    let database = Database::postgres();
    database.sql("CREATE DATABASE postgres_latin ENCODING 'LATIN1' TEMPLATE template0");
    let ran = ironhide(&format!("admin account create team --database {}_latin", database.name));
    assert!(ran.code == 2 && ran.err.contains("is LATIN1, and must be UTF8"), "{ran:?}");
}

#[test]
#[ignore = "needs sqlite3"]
fn the_manuals_sqlite3_backup_restores() {
    backup_restores(&Database::sqlite(), "sqlite3 ", |_| {});
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_manuals_postgres_backup_restores() {
    backup_restores(&Database::postgres(), "pg_", |database| {
        database.sql("DROP SCHEMA public CASCADE");
        database.sql("CREATE SCHEMA public");
    });
}

/// Backs up under a running server, which then stores one more run and is killed.
fn backup_restores(database: &Database, program: &str, empty: fn(&Database)) {
    let manual = blocks("docs/operating.md", "sh").concat();
    let mut lines = manual.lines().filter(|line| line.starts_with(program));
    let mut run_next_line = || {
        let line = lines.next().unwrap().replace(".ironhide/ironhide.db", &database.name);
        let mut shell = Command::new("sh");
        shell.args(["-c", &line]).env("IRONHIDE_DATABASE", &database.name);
        assert!(shell.current_dir(database.folder.path()).status().unwrap().success(), "{line}");
    };
    let server = Server::start(database);
    let customer = Customer::new(database, &server);
    let body =
        json!({ "episode_id": customer.alias(&server, FEATURED_C), "env_trace": careful_calls() });
    let kept = text(&customer.ask(&server, SUBMIT, body.clone()).ok()["run_id"]);
    run_next_line();
    customer.ask(&server, SUBMIT, body.clone()).ok();
    drop(server);

    empty(database);
    run_next_line();
    let server = Server::start(database);
    let repro = customer.ask(&server, &format!("POST /runs/{kept}/repro"), Value::Null).ok();
    assert_eq!(repro["deterministic"], true);
    let later = text(&customer.ask(&server, SUBMIT, body).ok()["run_id"]);
    assert_eq!(database.sql("SELECT id FROM runs ORDER BY number"), [kept, later]);
}
