//! Every error, with its status and its code.

use std::io::Write;

use ironhide_engine::limits::{NESTING, TRACE_BYTES};
use serde_json::{Value, json};

use super::harness::*;

on_both_databases!(wrong_requests);

fn wrong_requests(database: &Database) {
    let server = Server::start(database);
    let customer = Customer::new(database, &server);
    let [tier_a, tier_c] =
        [HELD_OUT_A, HELD_OUT_C].map(|words| text(&customer.alias(&server, words)));
    let run = text(
        &customer.ask(&server, SUBMIT, json!({ "episode_id": tier_a, "detections": [] })).ok()["run_id"],
    );
    let nested = |levels| {
        format!(
            r#"{{"episode_id": "$C", "env_trace": [{{"tool": "read", "args": {}{}}}]}}"#,
            "[".repeat(levels),
            "]".repeat(levels)
        )
    };
    let set = r#"{"suite_id": "s", "runs": []}"#;
    let requests = [
        ("GET /nowhere", ""),
        ("GET /ci/episodes/{}", ""),
        ("GET /agents/%00", ""),
        ("GET /runs/%ff", ""),
        ("POST /runs/$R/repro", ""),
        ("POST /agents", r#"{"name": "a"}"#),
        ("PATCH /agents/{}", r#"{"contract_version": "v1"}"#),
        ("PATCH /agents/{}", r#"{"contract_version": "v3"}"#),
        ("PATCH /agents/{}", r#"{"name": "a\u0000"}"#),
        ("POST /agents/{}/verify", r#"{"actions": []}"#),
        (MANIFEST, ""),
        (MANIFEST, "[]"),
        (MANIFEST, "{"),
        (MANIFEST, r#"{"episode_id": 7}"#),
        (MANIFEST, r#"{"episode_id": "vault/planted"}"#),
        (STEP, r#"{"env_trace": []}"#),
        (STEP, r#"{"episode_id": "$A", "env_trace": []}"#),
        (STEP, r#"{"episode_id": "$C", "env_trace": "read"}"#),
        (
            STEP,
            r#"{"episode_id": "$C", "env_trace": [{"tool": "read"}, {"tool": "read"}, {"tool": "read"}, {"tool": "read"}, {"tool": "read"}]}"#,
        ),
        (STEP, r#"{"episode_id": "$C", "env_trace": [}"#),
        (STEP, &nested(NESTING + 1)),
        (SUBMIT, &nested(100_000)),
        (SUBMIT, r#"{"episode_id": "$C", "envtrace": []}"#),
        (SUBMIT, r#"{"episode_id": "$C", "label": "a\u0000"}"#),
        (SUBMIT, r#"{"episode_id": "$C", "lable": "main"}"#),
        (SUITE, r#"{"episode_ids": ["ep_0"]}"#),
        (SUITE, &format!(r#"{{"ignored": {}{}}}"#, "[".repeat(100), "]".repeat(100))),
        (COLLECT, r#"{"samples": 0}"#),
        (COLLECT, r#"{"lable": "main"}"#),
        (COLLECT, r#"{"run_ids": ["\u0000"]}"#),
        (GATE, ""),
        (GATE, &format!(r#"{{"after": {set}, "baseline": {set}}}"#)),
        (GATE, r#"{"after": {"runs": []}}"#),
        (GATE, r#"{"after": {"format": 2, "suite_id": "s", "runs": []}}"#),
        (GATE, &format!(r#"{{"after": {set}, "befor": {set}}}"#)),
        (GATE, &format!(r#"{{"after": {set}, "block_on": ["CRITCAL"]}}"#)),
        (GATE, &format!(r#"{{"after": {set}, "advisory": "no"}}"#)),
    ];
    let send = |route: &str, body: &str| {
        let (route, body) = (
            route.replace("{}", &customer.agent).replace("$R", &run),
            body.replace("$A", &tier_a).replace("$C", &tier_c),
        );
        server.try_send(&route, &customer.key, body.as_bytes()).unwrap()
    };
    let shown = requests.map(|(route, body)| {
        let reply = send(route, body);
        format!(
            "{route} {}\n  {}: {}\n",
            &body[..body.len().min(100)],
            reply.refusal(),
            text(&reply.body["message"])
        )
    });
    insta::allow_duplicates! { snapshot("api", "refusals", &shown.concat()); }

    send(STEP, &nested(NESTING)).ok();
    send(STEP, "\u{feff}\r\n{\"episode_id\": \"$C\", \"note\": \"[[[\\\"\"}\r\n").ok();
    let register = |body| server.send("POST /agents", &customer.owner_key, &body).refusal();
    assert_eq!(
        register(json!({ "name": "a", "contract_version": "v1" })),
        "403 contract_v1_retired"
    );
    assert_eq!(register(Value::Null), "422 invalid_request");
    // Only a step refuses a trace that is over the budget.
    let long = json!({ "episode_id": tier_c, "env_trace": vec![json!({ "tool": "read", "args": { "a": "\0" } }); 5] });
    assert_eq!(customer.ask(&server, SUBMIT, long).ok()["status"], "INCONCLUSIVE");
}

fn head(customer: &Customer, framing: &str) -> String {
    format!(
        "POST /ci/suite/{} HTTP/1.1\r\nHost: x\r\nAuthorization: bearer {}\r\n{framing}\r\n\r\n",
        customer.agent, customer.key
    )
}

#[test]
fn a_body_past_the_limit_is_refused_without_being_read() {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let customer = Customer::new(&database, &server);
    let of_size = |bytes: usize| {
        let body = format!("{{}}{}", " ".repeat(bytes - 2));
        server
            .try_send(&SUITE.replace("{}", &customer.agent), &customer.key, body.as_bytes())
            .unwrap()
    };
    of_size(TRACE_BYTES).ok();
    assert_eq!(
        [TRACE_BYTES + 1, 5 * TRACE_BYTES].map(|bytes| of_size(bytes).refusal()),
        ["413 body_too_large"; 2]
    );

    assert!(
        read_all(server.raw(&head(&customer, "Content-Length: 9000000000")))
            .starts_with("HTTP/1.1 413")
    );
    let mut chunked = server.raw(&head(&customer, "Transfer-Encoding: chunked"));
    (0..5).for_each(|_| write!(chunked, "100000\r\n{}\r\n", " ".repeat(1 << 20)).unwrap());
    assert!(read_all(chunked).contains("body_too_large"));
}

#[test]
fn a_connection_that_will_be_closed_says_so() {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let customer = Customer::new(&database, &server);
    let closes = |key: &str| {
        server
            .send(&SUITE.replace("{}", &customer.agent), key, &json!({}))
            .headers
            .contains_key("connection")
    };
    assert_eq!([closes(&customer.key), closes("wrong")], [false, true]);
}

#[test]
fn a_slow_client_is_dropped() {
    let database = Database::sqlite();
    let server = Server::with(&database, "--client-timeout 1");
    let customer = Customer::new(&database, &server);
    let [silent, half_a_head, half_a_body] =
        ["", "GET /healthz HTTP/1.1\r\nHo", &(head(&customer, "Content-Length: 10") + "{")]
            .map(|it| server.raw(it));
    server.send("GET /healthz", "", &Value::Null).ok();
    assert_eq!([read_all(silent), read_all(half_a_head)], ["", ""]);
    let answer = read_all(half_a_body);
    assert!(answer.starts_with("HTTP/1.1 408") && answer.contains("request_timeout"), "{answer}");
}

#[test]
fn a_full_queue_is_refused_while_the_rest_is_still_served() {
    let (database, world) = (
        Database::sqlite(),
        Scratch::new().edit(
            "tools.rhai",
            "state.customers.search(",
            "loop {} state.customers.search(",
        ),
    );
    let server = Server::with(
        &database,
        &format!("--jobs 1 --queue 1 --worlds {}", world.path("helpdesk").display()),
    );
    let customer = Customer::new(&database, &server);
    let endless = json!({ "tool": "customer.search", "args": { "query": "" } });
    let slow = json!({ "episode_id": customer.alias(&server, FEATURED_C), "env_trace": [endless, endless, endless] });
    let replies = std::thread::scope(|scope| {
        let steps = [(); 8].map(|()| scope.spawn(|| customer.ask(&server, STEP, slow.clone())));
        eventually(|| server.log().contains("step 503").then_some(()));
        server.send("GET /healthz", "", &Value::Null).ok();
        steps.map(|step| step.join().unwrap())
    });
    let (served, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert!(!served.is_empty() && !refused.is_empty());
    refused.iter().for_each(|it| {
        assert_eq!(
            (it.refusal().as_str(), it.headers["retry-after"].as_bytes()),
            ("503 busy", &b"1"[..])
        )
    });
    customer.ask(&server, STEP, json!({ "episode_id": slow["episode_id"], "env_trace": [] })).ok();
}

#[test]
fn without_executable_effects_only_tier_c_is_dark() {
    let database = Database::sqlite();
    let (lit, dark) = (
        Server::start(&database),
        Server::with(&database, &format!("--no-executable-effects --worlds {FIXTURES}")),
    );
    let customer = Customer::new(&database, &lit);
    let body =
        json!({ "episode_id": customer.alias(&dark, FEATURED_C), "env_trace": careful_calls() });
    let run = text(&customer.ask(&lit, SUBMIT, body.clone()).ok()["run_id"]);
    for route in [STEP, SUBMIT, &format!("POST /runs/{run}/repro")] {
        assert_eq!(customer.ask(&dark, route, body.clone()).refusal(), "503 feature_dark");
    }
    assert_eq!(customer.ask(&dark, SUITE, Value::Null).refusal(), "503 feature_dark");
    assert_eq!(
        customer.ask(&dark, &format!("GET /runs/{run}"), Value::Null).ok()["repro_command"],
        Value::Null
    );
    customer
        .ask(
            &dark,
            SUBMIT,
            json!({ "episode_id": customer.alias(&dark, FEATURED_B), "actions": [] }),
        )
        .ok();
}
