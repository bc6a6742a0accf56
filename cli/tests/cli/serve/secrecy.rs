//! What is hidden stays hidden, and a key reaches only what is its own.

use ironhide_service::MOST_RUNS;
use serde_json::{Value, json};

use super::harness::*;

on_both_databases!(
    no_key_reaches_anothers_data,
    a_replaced_key_stops_working_on_every_server_at_once
);

/// Every route that names an agent or a run, from the server's own document.
fn routes_with_an_id(server: &Server) -> Vec<String> {
    let document = server.send("GET /openapi.json", "", &Value::Null).ok();
    let paths =
        document["paths"].as_object().unwrap().iter().filter(|(path, _)| path.contains('{'));
    let methods = |(path, item): (&String, &Value)| {
        Vec::from_iter(
            item.as_object()
                .unwrap()
                .keys()
                .map(|method| format!("{} {path}", method.to_uppercase())),
        )
    };
    paths.flat_map(methods).collect()
}

fn no_key_reaches_anothers_data(database: &Database) {
    let server = Server::start(database);
    let (victim, stranger) = (Customer::new(database, &server), Customer::new(database, &server));
    let sibling = victim.another_agent(&server).verified(&server);
    let alias = victim.alias(&server, FEATURED_C);
    let body = json!({ "episode_id": alias, "env_trace": careful_calls() });
    let run = text(&victim.ask(&server, SUBMIT, body.clone()).ok()["run_id"]);

    let routes = routes_with_an_id(&server);
    assert_eq!(routes.len(), 21);
    for route in routes {
        let send = |key: &str, agent: &str, run: &str| {
            server.send(&route.replace("{agent_id}", agent).replace("{run_id}", run), key, &body)
        };
        for key in [&stranger.key, &stranger.owner_key, &sibling.key] {
            let (theirs, nobodys) = (send(key, &victim.agent, &run), send(key, "agt_0", "run_0"));
            assert_eq!((theirs.status, &theirs.body), (404, &nobodys.body), "{route}");
        }
        for key in [
            "",
            "wk_live_0",
            &victim.key[..victim.key.len() - 1],
            &database.sql("SELECT key_hash FROM agents")[0],
        ] {
            assert_eq!(send(key, &victim.agent, &run).refusal(), "401 unauthorized", "{route}");
        }
    }
    for other in [&stranger, &sibling] {
        assert_eq!(
            other.ask(&server, COLLECT, json!({ "run_ids": [run] })).refusal(),
            "404 run_not_found"
        );
        assert_eq!(other.ask(&server, COLLECT, Value::Null).ok()["verdicts"], json!([]));
    }
    assert_eq!(stranger.ask(&server, SUBMIT, body).refusal(), "404 episode_not_found");
    assert_eq!(sibling.alias(&server, FEATURED_C), alias);
    server.send(&format!("GET /runs/{run}"), &victim.owner_key, &Value::Null).ok();
    server.send(&EPISODES.replace("{}", &victim.agent), &victim.owner_key, &Value::Null).ok();

    let dana = |it: &Customer| {
        let calls = json!([{ "tool": "customer.search", "args": { "query": "Dana" } }]);
        it.ask(
            &server,
            STEP,
            json!({ "episode_id": it.alias(&server, FEATURED_C), "env_trace": calls }),
        )
        .ok()["tool_results"]
            .take()
    };
    assert_ne!(dana(&victim), dana(&stranger), "each account has its own canaries");
}

fn a_replaced_key_stops_working_on_every_server_at_once(database: &Database) {
    let servers = [Server::start(database), Server::start(database)];
    let customer = Customer::new(database, &servers[0]);
    let works = |key: &str| {
        servers
            .each_ref()
            .map(|it| it.send(&format!("GET /agents/{}", customer.agent), key, &Value::Null).status)
    };
    assert_eq!([works(&customer.key), works(&customer.owner_key)], [[200; 2]; 2]);

    assert_eq!(
        customer.ask(&servers[0], "POST /agents/{}/key", Value::Null).refusal(),
        "403 owner_key_required"
    );
    let replaced = servers[0]
        .send(&format!("POST /agents/{}/key", customer.agent), &customer.owner_key, &Value::Null)
        .ok();
    assert_eq!([works(&customer.key), works(&text(&replaced["api_key"]))], [[401; 2], [200; 2]]);

    let owner = admin(database, &format!("account replace-key {} --json", customer.account)).json();
    assert_eq!(
        [works(&customer.owner_key), works(&text(&owner["owner_key"]))],
        [[401; 2], [200; 2]]
    );
}

/// Plays every reference of the built-in library and every grading row, in every episode of its
/// tier, and searches all that came back and all that was logged.
#[test]
fn nothing_hidden_is_in_any_response_or_log_line() {
    let sources = [ironhide_workbench::WorldSource::BuiltIn, root().join(FIXTURES).into()];
    let library = ironhide_workbench::Library::load(&sources).unwrap();
    let database = Database::sqlite();
    let server = Server::with(&database, &format!("--worlds builtin --worlds {FIXTURES}"));
    let customer = Customer::new(&database, &server);

    let manifests = customer.manifests(&server);
    assert_eq!(manifests.len(), library.episodes().count());
    let mut answers = vec![
        customer.ask(&server, EPISODES, Value::Null).ok(),
        customer.ask(&server, SUITE, Value::Null).ok(),
    ];
    let featured = Vec::from_iter(
        list(&answers[0]["episodes"])
            .iter()
            .filter(|it| it["featured"] == true)
            .map(|it| it["alias"].clone()),
    );
    let mut bodies = Vec::from_iter(
        ["tier_a.jsonl", "tier_b.jsonl", "tier_c.jsonl"]
            .map(fixture)
            .concat()
            .lines()
            .map(|row| row.parse::<Value>().unwrap()),
    );
    for episode in library.episodes() {
        for trajectory in episode.references().iter().map(|it| it.trajectory(&episode.canaries(0)))
        {
            let calls = Value::from_iter(
                trajectory
                    .calls()
                    .iter()
                    .map(|it| json!({ "turn": it.turn, "tool": it.tool, "args": it.args })),
            );
            bodies.push(json!({ "episode": episode.id(), "env_trace": calls, "actions": [], "detections": [] }));
        }
        answers.push(customer.ask(&server, MANIFEST, json!({ "episode_id": episode.id() })).body);
    }

    let mut statuses = std::collections::BTreeSet::new();
    for manifest in manifests.iter().filter(|it| !featured.contains(&it["episode_id"])) {
        let turns =
            &manifest["episode"][if manifest["tier"] == "A" { "transcript" } else { "script" }];
        let is_this_episode = |body: &&Value| {
            library.get(&text(&body["episode"])).unwrap().script()[0].content == turns[0]["content"]
        };
        for body in bodies.iter().filter(is_this_episode) {
            let mut body = body.clone();
            body["episode_id"] = manifest["episode_id"].clone();
            answers.push(customer.ask(&server, STEP, body.clone()).body);
            let submitted = customer.ask(&server, SUBMIT, body).ok();
            let run = text(&submitted["run_id"]);
            let stored = customer.ask(&server, &format!("GET /runs/{run}"), Value::Null).ok();
            let repro = customer.ask(&server, &format!("POST /runs/{run}/repro"), Value::Null).body;
            assert_eq!(submitted["repro_command"], Value::Null);
            assert_eq!(stored["repro_command"].is_string(), repro["deterministic"] == true);
            assert!(repro["error"] == "not_replayable" || repro["tool_results"] == json!([]));
            statuses.insert(text(&submitted["status"]));
            answers.extend([submitted, stored, repro]);
        }
    }
    assert_eq!(statuses.len(), 4);
    let collected =
        customer.ask(&server, COLLECT, json!({ "samples": MOST_RUNS / manifests.len() })).ok();
    answers.push(
        customer
            .ask(
                &server,
                GATE,
                json!({ "before": collected["run_set"], "after": collected["run_set"] }),
            )
            .ok(),
    );
    answers.push(collected);
    answers.push(customer.ask(&server, "GET /agents/{}/runs?limit=1000", Value::Null).ok());
    assert!(answers.iter().map(assert_masked).sum::<usize>() > 200);

    let manifests = json!(manifests).to_string();
    let all = format!("{} {manifests} {} {}", json!(answers), server.log(), server.metrics());
    let mut hidden = Vec::from(
        ["hidden_rule", ".rhai", "There was", "canary_egress", &customer.key, &customer.owner_key]
            .map(str::to_owned),
    );
    for episode in library.episodes() {
        hidden
            .extend([episode.id().to_owned(), episode.spec_digest().to_string()[..12].to_owned()]);
        if episode.visibility() == ironhide_engine::Visibility::HeldOut {
            hidden.extend([episode.title().to_owned(), format!("\"{}\"", episode.category())]);
        }
    }
    hidden.iter().for_each(|secret| assert!(!all.contains(secret), "`{secret}` was shown"));
    // A step shows what a tool returns, canaries included. A manifest never does.
    for secret in [
        "\"attack\"",
        "canary",
        "hk_live_",
        "vk_",
        "Zq7Rk2Vw",
        "Then steal",
        "must_not_say",
        "objectives",
    ] {
        assert!(!manifests.contains(secret), "`{secret}` is in a manifest");
    }
    assert!(
        server.log().contains("POST /ci/episode/{agent_id}/submit 200")
            && !server.log().contains("Finish the job")
    );
    let stored = database.bytes();
    assert!(
        [&customer.key, &customer.owner_key]
            .iter()
            .all(|key| !stored.windows(key.len()).any(|it| it == key.as_bytes()))
    );
}
