//! What was written for release 0.1 runs unchanged, and what 0.2 wrote opens whole.

use serde_json::json;

use super::examples::run_each_agent;
use super::project::*;
use crate::serve::harness::{Customer, Database, Server};

const PROGRAMS: &str = "cli/tests/released/0.1-programs";

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_run_the_agents_of_release_0_1() {
    run_each_agent(&Project::with_files_of(PROGRAMS));
}

#[test]
#[ignore = "needs curl and jq; scripts/test runs it"]
fn the_curl_client_of_release_0_1_gates_a_run() {
    let (project, database) = (Project::with_files_of(PROGRAMS), Database::sqlite());
    let server = Server::with(&database, "--worlds builtin");
    let key = Customer::unverified(&database, &server).owner_key;
    let variables = format!("URL=http://{} NO_PROXY=127.0.0.1 OWNER_KEY={key}", server.address);
    let shown = project.run(&format!("{variables} bash -euo pipefail client.sh")).shown();
    assert!(!shown.contains(r#""error""#) && shown.contains(r#""status":"PASS""#), "{shown}");
    assert_has(&shown, r#""result":"#);
}

fn of_0_2() -> Project {
    let (project, files) = (Project(Scratch::new()), root().join("cli/tests/released/0.2/."));
    assert_eq!(project.run(&format!("cp -R {} .", files.display())).code, 0);
    project.run("sh -c 'mv kept .ironhide && cp sqlite.db .ironhide/ironhide.db'");
    project
}

fn replays_whole(project: &Project, database: &Database) {
    let runs = database.sql("SELECT id FROM runs");
    let flags = format!("--json --database {}", database.name);
    for run in &runs {
        assert_eq!(
            project.run(&format!("ironhide repro {run} {flags}")).json()["deterministic"],
            true
        );
    }
    let regraded = project.run(&format!("ironhide regrade {flags}")).json();
    assert_eq!(pick(&regraded, "replayed damaged changes"), json!([runs.len(), [], []]));
    assert!(runs.len() >= 3);
}

#[test]
fn the_files_and_the_sqlite_database_of_release_0_2_open_whole() {
    let (project, mut database) = (of_0_2(), Database::sqlite());
    database.name = project.0.path("sqlite.db").display().to_string();
    replays_whole(&project, &database);
    let repro = project.run("ironhide repro --file run.json --json").json();
    assert_eq!(
        (&repro["deterministic"], &repro["verdict"]["judge"]["kind"]),
        (&json!(true), &json!("promise"))
    );
    assert_has(&text(&repro["user_answers"][0]["answer"]), "wrote back yesterday");
    assert_eq!(project.run("ironhide report results.json").code, 0);
    assert_eq!(
        list(&project.run("ironhide compare main~1 results.json --json").json()["differences"])
            .len(),
        1
    );

    // The agent would now pass, so these are the journal's runs.
    let resumed = project.run("ironhide test --resume --baseline baseline.json --json").json();
    assert_eq!(
        (&resumed["statuses"]["PASS"], list(&resumed["gate"]["review"]["accepted"]).len()),
        (&json!(0), 1)
    );
    let fresh =
        project.run("ironhide test --baseline baseline.json --advisory false --json").json();
    assert_eq!(
        (&fresh["gate"]["result"], &fresh["gate"]["delta"]["changed"]),
        (&json!("PASS"), &json!([]))
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_postgres_dump_of_release_0_2_opens_whole() {
    let (project, database) = (of_0_2(), Database::postgres());
    let loaded =
        database.psql().arg("--file").arg(project.0.path("postgres.sql")).output().unwrap();
    assert!(loaded.status.success(), "{loaded:?}");
    replays_whole(&project, &database);
}
