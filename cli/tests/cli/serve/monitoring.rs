//! The log and the metrics. `outages.rs` has `/readyz` without a database.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::harness::*;

#[test]
fn a_log_line_has_the_requests_id_and_whose_it_was() {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let (customer, stranger) =
        (Customer::new(&database, &server), Customer::new(&database, &server));
    let body = json!({ "episode_id": customer.alias(&server, FEATURED_B) });
    let run = text(&customer.ask(&server, SUBMIT, body).ok()["run_id"]);
    let whose = |it: &Customer| format!(" account={} agent={}", it.account, it.agent);
    let (agent, run) = (format!("/agents/{}", customer.agent), format!("/runs/{run}"));
    for (path, key, caller, rest) in [
        ("/readyz", "", String::new(), "/readyz 200"),
        (&agent, "wrong", String::new(), "/agents/{agent_id} 401"),
        ("/agents", &customer.owner_key, format!(" account={}", customer.account), "/agents 200"),
        (&agent, &customer.key, whose(&customer), "/agents/{agent_id} 200"),
        (&agent, &stranger.key, whose(&stranger), "/agents/{agent_id} 404"),
        (&run, &customer.owner_key, whose(&customer), "/runs/{run_id} 200"),
        (&run, &stranger.key, whose(&stranger), "/runs/{run_id} 404"),
    ] {
        let reply = server.send(&format!("GET {path}"), key, &Value::Null);
        let (id, log) = (reply.headers["x-request-id"].to_str().unwrap(), server.log());
        assert_eq!(log.matches(id).count(), 1);
        assert!(log.contains(&format!("request{{id={id}{caller}}}: GET {rest} ")), "{log}");
    }
}

/// The metrics after a submit, its retry, and two requests for what does not exist.
fn metrics_after_some_requests() -> String {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let customer = Customer::new(&database, &server);
    let alias = customer.alias(&server, FEATURED_C);
    let body = json!({ "episode_id": alias, "wire_run_id": "w", "env_trace": careful_calls() });
    for _ in 0..2 {
        customer.ask(&server, SUBMIT, body.clone()).ok();
    }
    for route in ["GET /pasted", "PUT /runs/pasted"] {
        customer.ask(&server, route, Value::Null).refusal();
    }
    server.metrics()
}

#[test]
fn metrics_count_requests_and_runs_and_name_nobody() {
    let metrics = metrics_after_some_requests();
    let submits = r#"method="POST",route="/ci/episode/{agent_id}/submit""#;
    for line in [
        &format!(r#"http_requests_total{{{submits},status="200"}} 2"#),
        &format!(r#"http_request_duration_seconds_bucket{{{submits},le="+Inf"}} 2"#),
        r#"http_requests_total{method="GET",route="-",status="404"} 1"#,
        r#"runs_total{status="PASS"} 1"#,
        r#"runs_total{status="FAIL"} 0"#,
        "replays_queued 0",
        "reserved_memory_bytes 0",
    ] {
        assert!(metrics.contains(&format!("\nironhide_{line}\n")), "{line} is not in {metrics}");
    }
    for private in ["pasted", "PUT", "agt_", "acct_", "ep_"] {
        assert!(!metrics.contains(private), "{private}");
    }
    let manual = std::fs::read_to_string(root().join("docs/operating.md")).unwrap();
    for name in metrics.lines().filter_map(|it| it.strip_prefix("# TYPE ")?.split(' ').next()) {
        assert!(manual.contains(&format!("`{name}`")), "{name} is not in the manual");
    }
}

#[test]
#[ignore = "needs promtool"]
fn promtool_finds_nothing_wrong_with_the_metrics() {
    let mut promtool = Command::new("promtool");
    promtool
        .args(["check", "metrics"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    assert_eq!(run(&mut promtool, metrics_after_some_requests()).shown(), "[exit 0]\n");
}
