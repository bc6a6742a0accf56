//! Starting, stopping and administering a server.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::harness::*;

on_both_databases!(
    an_operator_pins_a_contract_and_deletes_an_account,
    a_later_releases_database_is_left_alone
);

fn an_operator_pins_a_contract_and_deletes_an_account(database: &Database) {
    let server = Server::start(database);
    let (leaving, staying) = (Customer::new(database, &server), Customer::new(database, &server));
    let [_, kept] = [(&leaving, "words of the leaver"), (&staying, "")].map(|(customer, said)| {
        let body = json!({ "episode_id": customer.alias(&server, FEATURED_C), "env_trace": [], "reply": said });
        text(&customer.ask(&server, SUBMIT, body).ok()["run_id"])
    });

    assert_eq!(admin(database, &format!("agent pin-contract {} v1", leaving.agent)).code, 0);
    let agent = leaving.ask(&server, "GET /agents/{}", Value::Null).ok();
    assert_eq!((&agent["contract_version"], &agent["verified"]), (&json!("v1"), &json!(false)));

    let delete = |flag| admin(database, &format!("account delete {} {flag}", leaving.account));
    assert!(delete("").err.contains("--yes"));
    assert_eq!(delete("--yes").code, 0);
    assert!(delete("--yes").err.contains("there is no account"));
    assert_eq!(leaving.ask(&server, "GET /agents/{}", Value::Null).refusal(), "401 unauthorized");
    let left = ["accounts", "agents", "runs"]
        .map(|table| database.sql(&format!("SELECT id FROM {table}")).concat());
    assert_eq!(left, [staying.account, staying.agent, kept]);
    assert!(!String::from_utf8_lossy(&database.bytes()).contains("words of the leaver"));
    assert!(admin(database, "account list").out.ends_with("team (1 agent, 1 run)\n"));
}

fn a_later_releases_database_is_left_alone(database: &Database) {
    admin(database, "account create team");
    database.sql("UPDATE _sqlx_migrations SET version = 999 WHERE version = 1");
    let ran = admin(database, "account list");
    assert!(
        ran.code == 2
            && ran.err.contains("a later release has migrated it")
            && !ran.err.contains("hunter2"),
        "{ran:?}"
    );
}

#[test]
fn sigterm_lets_a_request_in_progress_finish() {
    let database = Database::sqlite();
    let mut server = Server::start(&database);
    let customer = Customer::new(&database, &server);
    let body =
        json!({ "episode_id": customer.alias(&server, FEATURED_C), "env_trace": careful_calls() })
            .to_string();
    let (agent, key, len) = (&customer.agent, &customer.key, body.len());
    let mut stream = server.raw(&format!(
        "POST /ci/episode/{agent}/submit HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\nExpect: 100-continue\r\nContent-Length: {len}\r\n\r\n"
    ));
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    server.signal("TERM");
    eventually(|| server.log().contains("stopping").then_some(()));
    assert!(TcpStream::connect(&server.address).is_err());
    stream.write_all(body.as_bytes()).unwrap();
    assert!(read_all(stream).contains(r#""status":"PASS""#));
    assert_eq!(server.exit_code(), Some(0));
    assert_eq!(database.sql("SELECT id FROM runs").len(), 1);
}

#[test]
fn the_default_database_is_made_on_first_use_and_is_private() {
    let scratch = Scratch::new();
    assert!(scratch.ironhide("admin account list").err.contains("there is no database at"));
    assert!(scratch.ironhide("admin account create team").out.contains("owner_key   wk_owner_"));
    assert_eq!(
        scratch.path(".ironhide/ironhide.db").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );

    let odd = scratch.path("a b/50% #1?é.db");
    assert_eq!(run(command("admin account create team --database").arg(&odd), "").code, 0);
    assert!(odd.metadata().unwrap().len() > 0);
}

#[test]
fn admin_says_when_it_makes_a_database_that_nobody_named() {
    let notice = "Making a new database at .ironhide/ironhide.db. --database names another.\n";
    for line in ["admin account create team", "admin migrate"] {
        let scratch = Scratch::new();
        for (flags, expected) in [("--database named.db", ""), ("", notice), ("", "")] {
            let ran = scratch.ironhide(&format!("{line} {flags}"));
            assert_eq!((ran.code, ran.err.as_str()), (0, expected), "{line} {flags}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_notice_that_cannot_be_written_does_not_stop_admin() {
    let scratch = Scratch::new();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let mut migrate = command("admin migrate");
    let output = migrate.current_dir(scratch.path("")).stderr(full).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let (database, scratch) = (Database::sqlite(), Scratch::new());
    let running = Server::start(&database);
    let closed_port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (flags, words) in [
        (format!("--listen {}", running.address), "cannot listen on"),
        ("--listen 127.0.0.1:0 --database helpdesk".to_owned(), "it is a folder"),
        ("--listen 127.0.0.1:0 --database helpdesk/state.json".to_owned(), "not a database"),
        (
            "--listen 127.0.0.1:0 --database mysql://u:hunter2@127.0.0.1/a".to_owned(),
            "postgres:// URL",
        ),
        (
            format!(
                "--listen 127.0.0.1:0 --database postgres://u:hunter2@{closed_port}/a?password=hunter2"
            ),
            "refused",
        ),
        (
            "--listen 127.0.0.1:0 --database host=127.0.0.1;password=hunter2".to_owned(),
            "looks like a connection string",
        ),
        ("--listen 127.0.0.1:0 --worlds missing".to_owned(), "cannot read missing"),
    ] {
        let ran = scratch.ironhide(&format!("serve {flags}"));
        assert!(
            ran.code == 2 && ran.err.contains(words) && !ran.err.contains("hunter2"),
            "{flags}: {ran:?}"
        );
    }
    assert_eq!(
        std::fs::read_to_string(scratch.path("helpdesk/state.json")).unwrap(),
        fixture("helpdesk/state.json")
    );
}
