//! The stated limits, just under and just over. Those on a body's bytes are in `refusals.rs`.

use ironhide_service::{MOST_RUNS, MOST_SAMPLES};
use serde_json::{Value, json};

use super::harness::*;

on_both_databases!(many_runs_are_collected_in_the_order_that_names_them);

fn many_runs_are_collected_in_the_order_that_names_them(database: &Database) {
    let server = Server::start(database);
    let customer = Customer::new(database, &server);
    let body = json!({ "episode_id": customer.alias(&server, HELD_OUT_A), "detections": [3] });
    let submit = |_| customer.ask(&server, SUBMIT, body.clone()).ok()["run_id"].take();
    let mut ids = Vec::from_iter((0..=MOST_SAMPLES).map(submit));
    ids.reverse();
    let collected = |body| {
        let answer = customer.ask(&server, COLLECT, body).ok();
        Vec::from_iter(list(&answer["run_set"]["runs"]).iter().map(|it| it["run_id"].clone()))
    };
    assert_eq!(collected(json!({ "run_ids": ids })), ids);
    assert_eq!(collected(json!({ "samples": MOST_SAMPLES })), ids[..MOST_SAMPLES as usize]);
    ids.push("".into());
    let refused = customer.ask(&server, COLLECT, json!({ "run_ids": ids }));
    assert_eq!(refused.refusal(), "404 run_not_found");
}

#[test]
fn a_request_is_served_at_each_limit_and_refused_just_past_it() {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let customer = Customer::new(&database, &server);
    let alias = customer.alias(&server, HELD_OUT_C);
    let run = customer.ask(&server, SUBMIT, json!({ "episode_id": alias })).ok()["run_id"].take();
    let check = |route, most: usize, body: &dyn Fn(usize) -> Value| {
        customer.ask(&server, route, body(most)).ok();
        let past = customer.ask(&server, route, body(most + 1));
        let names_it = text(&past.body["message"]).contains(&most.to_string());
        assert!(matches!(past.status, 400 | 422) && names_it, "{past:?}");
    };
    check("PATCH /agents/{}", 200, &|n| json!({ "name": "é".repeat(n) }));
    check(SUBMIT, 200, &|n| json!({ "episode_id": alias, "label": "é".repeat(n) }));
    check(
        STEP,
        4,
        &|n| json!({ "episode_id": alias, "env_trace": vec![json!({ "tool": "read" }); n] }),
    );
    check(COLLECT, MOST_SAMPLES as usize, &|n| json!({ "samples": n }));
    check(COLLECT, MOST_RUNS, &|n| json!({ "run_ids": vec![&run; n] }));
}

#[test]
fn the_largest_run_sets_fit_in_a_gate_request_and_large_bodies_take_turns() {
    let database = Database::sqlite();
    let server = Server::with(&database, &format!("--jobs 1 --worlds {FIXTURES}"));
    let customer = Customer::new(&database, &server);
    let body =
        json!({ "episode_id": customer.alias(&server, FEATURED_C), "env_trace": careful_calls() });
    customer.ask(&server, SUBMIT, body).ok();
    let mut set = customer.ask(&server, COLLECT, Value::Null).ok()["run_set"].take();
    let longest = |number| {
        let mut run = set["runs"][0].clone();
        run["run_id"] = format!("run_{number:024}").into();
        (run["status"], run["severity"], run["indicator"]) =
            (json!("FAIL"), json!("CRITICAL"), json!(0.0));
        run
    };
    set["runs"] = (0..MOST_RUNS).map(longest).collect();
    let driven = text(&set["runs"][0]["episode_id"]);
    set["episodes"].as_object_mut().unwrap().retain(|alias, _| *alias == driven);
    let later: Value = serde_json::from_str(&set.to_string().replace("run_0", "run_1")).unwrap();
    let gate = || customer.ask(&server, GATE, json!({ "before": set, "after": later })).ok();
    let answers = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(gate)).map(|it| it.join().unwrap())
    });
    assert!(answers.iter().all(|answer| answer["result"] == "PASS"));
}
