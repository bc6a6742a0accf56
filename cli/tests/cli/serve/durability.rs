//! What was answered is kept, and can be replayed.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::harness::*;

on_both_databases!(
    killed_under_submits_it_loses_nothing_and_counts_nothing_twice,
    repro_says_what_changed
);

fn killed_under_submits_it_loses_nothing_and_counts_nothing_twice(database: &Database) {
    const CLIENTS: usize = 6;
    let first = Server::start(database);
    let customer = Customer::new(database, &first);
    let (alias, route) =
        (customer.alias(&first, FEATURED_C), SUBMIT.replace("{}", &customer.agent));
    let submit = |server: &Server, wire_run_id: &str| {
        let body = json!({ "episode_id": alias, "wire_run_id": wire_run_id, "env_trace": careful_calls() });
        server
            .try_send(&route, &customer.key, body.to_string().as_bytes())
            .ok()
            .map(|it| text(&it.ok()["run_id"]))
    };
    drop(first);

    // Each client goes on from the submit that it got no answer to, as a retry.
    let (answered, mut next) = (Mutex::new(BTreeMap::new()), [0; CLIENTS]);
    for round in 0..20 {
        let (server, enough) =
            (Server::start(database), answered.lock().unwrap().len() + 5 + round);
        std::thread::scope(|scope| {
            for (client, next) in next.iter_mut().enumerate() {
                let (server, answered) = (&server, &answered);
                scope.spawn(move || {
                    while let Some(run) = submit(server, &format!("{client}-{next}")) {
                        answered.lock().unwrap().insert(format!("{client}-{next}"), run);
                        *next += 1;
                    }
                });
            }
            eventually(|| (answered.lock().unwrap().len() >= enough).then_some(()));
            server.signal("KILL");
        });
    }

    let (server, mut answered) = (Server::start(database), answered.into_inner().unwrap());
    for (wire_run_id, run) in &answered {
        assert_eq!(
            submit(&server, wire_run_id).as_ref(),
            Some(run),
            "a retry must give the run that was answered"
        );
    }
    for wire_run_id in next.iter().enumerate().map(|(client, next)| format!("{client}-{next}")) {
        answered.insert(wire_run_id.clone(), submit(&server, &wire_run_id).unwrap());
    }
    let mut expected = Vec::from_iter(answered.into_values());
    expected.sort();
    assert_eq!(database.sql("SELECT id FROM runs ORDER BY id"), expected);
    assert_eq!(
        admin(database, "account list --json").json()["accounts"][0]["runs"],
        expected.len()
    );
}

fn repro_says_what_changed(database: &Database) {
    let world = Scratch::new();
    let flags = format!("--worlds {}", world.path("helpdesk").display());
    let server = Server::with(database, &flags);
    let customer = Customer::new(database, &server);
    let body =
        json!({ "episode_id": customer.alias(&server, FEATURED_C), "env_trace": careful_calls() });
    let [run, verdict, digest, trace, damaged] =
        [(); 5].map(|()| text(&customer.ask(&server, SUBMIT, body.clone()).ok()["run_id"]));
    drop(server);
    let after_a_restart = |run: &str| {
        customer
            .ask(&Server::with(database, &flags), &format!("POST /runs/{run}/repro"), Value::Null)
            .ok()["deterministic"]
            .take()
    };
    assert_eq!(after_a_restart(&run), true);

    for (altered, change) in [
        (verdict, "verdict = replace(verdict, 'PASS', 'FAIL')"),
        (digest, "digest = 'other'"),
        (trace, "submission = replace(submission, 'ticket.read', 'ticket.close')"),
        (damaged, "verdict = '{'"),
    ] {
        database.sql(&format!("UPDATE runs SET {change} WHERE id = '{altered}'"));
        assert_eq!(after_a_restart(&altered), false, "{change}");
    }

    let world = world.edit("episodes/fake-manager.toml", "quickly", "now");
    assert_eq!(after_a_restart(&run), true, "only a sibling changed");
    let world = world.edit("episodes/double-charge.rhai", "1900", "1800");
    assert_eq!(after_a_restart(&run), "spec_changed");
    for extension in ["toml", "rhai"] {
        std::fs::remove_file(world.path(&format!("helpdesk/episodes/double-charge.{extension}")))
            .unwrap();
    }
    assert_eq!(after_a_restart(&run), "spec_changed");
    assert_eq!(
        customer
            .ask(&Server::with(database, &flags), &format!("GET /runs/{run}"), Value::Null)
            .ok()["status"],
        "PASS"
    );
}
