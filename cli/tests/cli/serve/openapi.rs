//! The OpenAPI document against the manual, and against the server itself.

use std::process::Command;

use serde_json::{Value, json};

use super::harness::*;

#[test]
fn the_manual_has_every_route_and_every_error() {
    let database = Database::sqlite();
    let document = Server::start(&database).send("GET /openapi.json", "", &Value::Null).ok();
    let manual = std::fs::read_to_string(root().join("docs/api.md")).unwrap();
    let codes = list(&document["components"]["schemas"]["ErrorCode"]["enum"]).iter().map(text);
    // Only `ironhide admin` names accounts.
    for name in document["paths"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .chain(codes)
        .filter(|it| it != "account_not_found")
    {
        assert!(manual.contains(&format!("{name}`")), "{name} is not in docs/api.md");
    }
    for reference in document.to_string().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(document["components"]["schemas"][name].is_object(), "{name} is not defined");
    }
}

#[test]
#[ignore = "needs schemathesis"]
fn schemathesis_finds_no_server_error_on_sqlite() {
    fuzz(&Database::sqlite());
}

#[test]
#[ignore = "needs schemathesis and PostgreSQL"]
fn schemathesis_finds_no_server_error_on_postgres() {
    fuzz(&Database::postgres());
}

fn fuzz(database: &Database) {
    let server = Server::start(database);
    let customer = Customer::new(database, &server);
    let alias = text(&customer.alias(&server, FEATURED_C));
    let run = text(
        &customer
            .ask(&server, SUBMIT, json!({ "episode_id": alias, "env_trace": careful_calls() }))
            .ok()["run_id"],
    );
    // With real ids, requests get past the door. PATCH has an agent of its own to unverify.
    let (agent, spare) = (&customer.agent, customer.another_agent(&server).agent);
    let mut settings =
        format!("[parameters]\n\"path.agent_id\" = \"{agent}\"\n\"path.run_id\" = \"{run}\"\n");
    settings += &format!(
        "[[operations]]\ninclude-method = \"PATCH\"\nparameters = {{ \"path.agent_id\" = \"{spare}\" }}\n"
    );
    // And DELETE has an agent and a run of its own.
    let doomed = customer.another_agent(&server).agent;
    let doomed_run =
        customer.ask(&server, SUBMIT, json!({ "episode_id": alias })).ok()["run_id"].take();
    settings += &format!(
        "[[operations]]\ninclude-method = \"DELETE\"\nparameters = {{ \"path.agent_id\" = \"{doomed}\", \"path.run_id\" = {doomed_run} }}\n"
    );
    settings += &format!(
        "[[operations]]\ninclude-path-regex = \"^/ci/episode/\"\nparameters = {{ \"body.episode_id\" = \"{alias}\" }}\n"
    );
    std::fs::write(database.folder.path().join("schemathesis.toml"), settings).unwrap();

    let checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth";
    let output = Command::new("schemathesis")
        .current_dir(database.folder.path())
        .args(["run", &format!("http://{}/openapi.json", server.address), "--checks", checks])
        .args(["--header", &format!("Authorization: Bearer {}", customer.owner_key)])
        .args(["--phases", "coverage,fuzzing", "--max-examples", "60", "--seed", "1"])
        .env("NO_PROXY", "127.0.0.1")
        .output()
        .expect("scripts/test installs schemathesis");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
    let log = server.log();
    eprintln!("{} requests", log.lines().count());
    assert!(!log.contains(" 500 ") && !log.contains(" 503 "));
    for route in ["step 200", "submit 200", "repro 200", "gate/{agent_id} 200"] {
        assert!(
            log.matches(route).count() > 1 || route == "repro 200" && log.contains(route),
            "no {route}"
        );
    }
}
