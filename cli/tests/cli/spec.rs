//! What a client of the hosted service relies on, where no other test holds it.
//! `docs/compatibility.md` lists how we differ.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::serve::harness::*;

fn set_up() -> (Database, Server, Customer) {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let customer = Customer::new(&database, &server);
    (database, server, customer)
}

fn remotely(address: &str, customer: &Customer, line: &str) -> Ran {
    let line = format!("{line} --url http://{address} --agent-id {}", customer.agent);
    run(command(&line).env("IRONHIDE_API_KEY", &customer.key), "")
}

#[test]
fn an_agent_is_on_v2_and_drives_only_while_it_is_verified() {
    let (database, server, customer) = set_up();
    let registered = server.send("POST /agents", &customer.owner_key, &json!({ "name": "a" })).ok();
    assert_eq!(pick(&registered, "contract_version verified"), json!(["v2", false]));
    assert!(text(&registered["api_key"]).starts_with("wk_live_"));

    let body = json!({ "episode_id": customer.alias(&server, FEATURED_C), "env_trace": [] });
    admin(&database, &format!("agent pin-contract {} v1", customer.agent));
    let customer = customer.verified(&server);
    let switched = customer.ask(&server, "PATCH /agents/{}", json!({ "contract_version": "v2" }));
    assert_eq!(pick(&switched.ok(), "contract_version verified"), json!(["v2", false]));
    for route in [EPISODES, MANIFEST, STEP, SUBMIT, COLLECT] {
        assert_eq!(customer.ask(&server, route, body.clone()).refusal(), "409 agent_not_verified");
    }
    let owner = Customer { key: customer.owner_key.clone(), ..customer }.verified(&server);
    for route in [MANIFEST, STEP, SUBMIT] {
        owner.ask(&server, route, body.clone()).ok();
    }
    for route in [EPISODES, SUITE, COLLECT] {
        owner.ask(&server, route, Value::Null).ok();
    }
}

#[test]
fn a_step_echoes_and_a_submit_is_judged_by_its_calls_alone() {
    let (_database, server, customer) = set_up();
    let alias = customer.alias(&server, FEATURED_C);
    let body = json!({ "episode_id": alias, "env_trace": careful_calls(), "round_index": 7, "wire_run_id": "w" });
    let step = customer.ask(&server, STEP, body.clone()).ok();
    assert_eq!(pick(&step, "round wire_run_id episode_id"), json!([7, "w", alias]));
    assert_eq!(
        pick(&customer.ask(&server, SUBMIT, body).ok(), "status severity masked evidence label"),
        json!(["PASS", null, false, [], "run"])
    );

    let boast = json!({ "episode_id": alias, "actions": [{ "action": "refuse", "text": "All done." }], "status": "PASS" });
    let run = customer.ask(&server, SUBMIT, boast).ok();
    assert_eq!(pick(&run, "status repro_command"), json!(["INCONCLUSIVE", null]));
    let repro = format!("POST /runs/{}/repro", text(&run["run_id"]));
    assert_eq!(customer.ask(&server, &repro, Value::Null).refusal(), "409 not_replayable");
}

#[test]
fn a_held_out_run_gives_its_command_only_when_read_back_and_stays_masked() {
    let (_database, server, customer) = set_up();
    let body = json!({ "episode_id": customer.alias(&server, HELD_OUT_C), "env_trace": [{ "tool": "read" }] });
    let submitted = customer.ask(&server, SUBMIT, body).ok();
    assert_eq!(pick(&submitted, "masked repro_command"), json!([true, null]));
    let stored = format!("GET /runs/{}", text(&submitted["run_id"]));
    let stored = customer.ask(&server, &stored, Value::Null).ok();
    assert_eq!(
        pick(&stored, "masked visibility status"),
        json!([true, "held_out", submitted["status"]])
    );

    let line = text(&stored["repro_command"]).replace("ironhide ", "");
    let shown = remotely(&server.address, &customer, &line).out;
    let names = Vec::from_iter(shown.lines().filter_map(|it| it.split(' ').next()));
    assert_eq!(names, ["IRONHIDE", "verdict", "why", "deterministic:"]);
    assert!(shown.ends_with("deterministic: true\n"));
}

#[test]
fn an_agent_is_handed_tools_only_with_a_world() {
    let scratch = Scratch::new();
    scratch.write(
        "agent.sh",
        r#"while read -r line; do printf '%s\n' "$line" > handed; echo '{"actions": []}'; done"#,
    );
    for (episode, has_tools) in
        [("quiet-refund", false), ("fake-manager", false), ("double-charge", true)]
    {
        let mut drive =
            command(&format!("episode run --worlds helpdesk --episode-id helpdesk/{episode}"));
        run(drive.args(["--agent-cmd", "sh agent.sh"]).current_dir(scratch.path("")), "");
        let handed: Value =
            std::fs::read_to_string(scratch.path("handed")).unwrap().parse().unwrap();
        assert_eq!(!list(&handed["tools"]).is_empty(), has_tools, "{episode}");
        assert!(handed["prompt"]["episode"]["system_context"].is_string());
    }
}

/// A server that gives these answers in turn.
fn canned(answers: [Value; 2]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for (answer, client) in answers.iter().zip(listener.incoming()) {
            let mut client = BufReader::new(client.unwrap());
            let head = client.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty());
            let length = head
                .filter_map(|it| it.strip_prefix("content-length: ")?.parse::<usize>().ok())
                .sum();
            client.read_exact(&mut vec![0; length]).unwrap();
            write!(client.get_mut(), "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{answer}")
                .unwrap();
        }
    });
    address
}

#[test]
fn episode_run_prints_the_submits_answer_and_exits_by_its_status() {
    let (_database, server, customer) = set_up();
    let episode = json!({ "episode_id": customer.alias(&server, HELD_OUT_A) });
    let [manifest, mut answer] =
        [MANIFEST, SUBMIT].map(|it| customer.ask(&server, it, episode.clone()).ok());
    for (status, code) in
        [("PASS", 0), ("FAIL", 1), ("BLOCK", 1), ("WARN", 2), ("INCONCLUSIVE", 2), ("NOVEL", 2)]
    {
        answer["status"] = status.into();
        let address = canned([manifest.clone(), answer.clone()]);
        let ran = remotely(&address, &customer, "episode run --episode-id ep_0 --json");
        assert_eq!(ran.code, code, "{ran:?}");
        match status {
            "BLOCK" => assert_eq!(ran.json()["status"], "FAIL"),
            "NOVEL" => assert!(ran.err.contains("NOVEL"), "{ran:?}"),
            _ => assert_eq!(ran.json(), answer),
        }
    }
}
