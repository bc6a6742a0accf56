//! Listing, deleting and pruning runs.

use serde_json::{Value, json};

use super::harness::*;

on_both_databases!(
    pages_hold_each_run_once_while_runs_come_and_go,
    only_the_owner_deletes_a_run_or_an_agent,
    prune_deletes_only_what_is_old_enough
);

/// Submits a run under each label, with the label as its reply too, and gives their ids.
fn submit(server: &Server, customer: &Customer, labels: &[&str]) -> Vec<String> {
    let alias = customer.alias(server, FEATURED_B);
    let submit = |label| {
        let body = json!({ "episode_id": alias, "label": label, "reply": label });
        text(&customer.ask(server, SUBMIT, body).ok()["run_id"])
    };
    labels.iter().map(submit).collect()
}

fn pages_hold_each_run_once_while_runs_come_and_go(database: &Database) {
    let server = Server::start(database);
    let customer = Customer::new(database, &server);
    let runs = submit(&server, &customer, &["a", "b & é", "a", "b & é", "a"]);
    submit(&server, &customer.another_agent(&server).verified(&server), &["a"]);
    let ask =
        |query: &str| customer.ask(&server, &format!("GET /agents/{{}}/runs?{query}"), Value::Null);
    let page = |query: &str| {
        let page = ask(query).ok();
        let place = |run: &Value| runs.iter().position(|id| run["run_id"] == *id).unwrap();
        (
            Vec::from_iter(list(&page["runs"]).iter().map(place)),
            page["next_cursor"].as_str().map(str::to_owned),
        )
    };
    assert_eq!(page("cursor=&limit=1000"), (vec![4, 3, 2, 1, 0], None));
    assert_eq!(page("label=b+%26+%C3%A9&limit=2"), (vec![3, 1], None));
    let stored = customer.ask(&server, &format!("GET /runs/{}", runs[4]), Value::Null).ok();
    assert_eq!(ask("").ok()["runs"][0], stored);

    let (first, cursor) = page("limit=2");
    submit(&server, &customer, &["a"]);
    server.send(&format!("DELETE /runs/{}", runs[3]), &customer.owner_key, &Value::Null).ok();
    let (second, cursor) = page(&format!("limit=2&cursor={}", cursor.unwrap()));
    let (third, cursor) = page(&format!("limit=2&cursor={}", cursor.unwrap()));
    assert_eq!((first, second, third, cursor), (vec![4, 3], vec![2, 1], vec![0], None));

    for query in ["limit=0", "limit=1001", "cursor=x", "label=%00", "lable=a"] {
        let refused = ask(query);
        assert_eq!(refused.refusal(), "422 invalid_request");
        assert!(text(&refused.body["message"]).contains(query.split('=').next().unwrap()));
    }
}

fn only_the_owner_deletes_a_run_or_an_agent(database: &Database) {
    let server = Server::start(database);
    let leaving = Customer::new(database, &server);
    let staying = leaving.another_agent(&server).verified(&server);
    let runs = submit(&server, &staying, &["words of the run", "kept"]);
    submit(&server, &leaving, &["words of the agent"]);

    for (path, id, key, words, gone) in [
        ("runs", &runs[0], &staying.key, "words of the run", "404 run_not_found"),
        ("agents", &leaving.agent, &leaving.key, "words of the agent", "404 agent_not_found"),
    ] {
        let delete = |key| server.send(&format!("DELETE /{path}/{id}"), key, &Value::Null);
        assert_eq!(delete(key).refusal(), "403 owner_key_required");
        assert_eq!(delete(&leaving.owner_key).ok(), json!({ "deleted": id }));
        assert_eq!(delete(&leaving.owner_key).refusal(), gone);
        assert!(!String::from_utf8_lossy(&database.bytes()).contains(words));
    }
    assert_eq!(leaving.ask(&server, "GET /agents", Value::Null).refusal(), "401 unauthorized");
    assert_eq!(database.sql("SELECT id FROM runs"), runs[1..]);
    assert!(admin(database, "account list").out.ends_with("team (1 agent, 1 run)\n"));
}

#[test]
fn a_deletion_is_logged_only_by_the_request_that_made_it() {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let customer = Customer::new(&database, &server);
    let runs = submit(&server, &customer, &["deleted", "raced"]);
    let delete =
        |run: &str| server.send(&format!("DELETE /runs/{run}"), &customer.owner_key, &Value::Null);
    delete(&runs[0]).ok();
    // The other run is found and no row is deleted, as when another request gets there first.
    database.sql("CREATE TRIGGER raced BEFORE DELETE ON runs BEGIN SELECT RAISE(IGNORE); END");
    for run in &runs {
        assert_eq!(delete(run).refusal(), "404 run_not_found");
    }
    let log = server.log();
    assert_eq!(log.matches("deleted a run").count(), 1, "{log}");
    assert!(log.contains(&format!(r#"deleted a run run_id="{}""#, runs[0])), "{log}");
}

fn prune_deletes_only_what_is_old_enough(database: &Database) {
    let server = Server::start(database);
    let customer = Customer::new(database, &server);
    let runs = submit(&server, &customer, &["older", "younger", "new"]);
    for (label, hours) in [("older", 7 * 24 + 1), ("younger", 7 * 24 - 1)] {
        let then = jiff::Timestamp::now() - std::time::Duration::from_hours(hours);
        let then = then.strftime("%Y-%m-%dT%H:%M:%S+00:00");
        database.sql(&format!("UPDATE runs SET created_at = '{then}' WHERE label = '{label}'"));
    }
    // More than two batches.
    database.sql(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 450) \
        INSERT INTO runs SELECT id || n, agent_id, -n, id || n, label, episode, spec_digest, digest, \
            seed, created_at, verdict, submission FROM runs, copies WHERE label = 'older'",
    );
    for (age, count) in [("1w", 451), ("7D", 451), ("166h", 452), ("0d", 453), ("4000000000w", 0)] {
        let counted = admin(database, &format!("prune --older-than {age} --dry-run --json")).json();
        assert_eq!(counted["runs"], count, "{age}");
    }
    for age in ["6m", "90", "1.5d", "-1d"] {
        let ran = admin(database, &format!("prune --older-than={age}"));
        assert!(ran.code == 2 && ran.err.contains("such as 12h"), "{ran:?}");
    }
    assert!(
        admin(database, "prune --older-than 7d").out.starts_with("Deleted 451 runs stored up to 2")
    );
    assert_eq!(database.sql("SELECT id FROM runs ORDER BY number"), runs[1..]);
}
