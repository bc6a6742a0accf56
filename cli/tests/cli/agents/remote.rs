//! The same commands against a server, also through a connection that is unreliable.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use super::project::*;
use crate::serve::harness::{Customer, Database, Server, admin, read_all};

fn set_up() -> (Project, Database, Server) {
    let (project, database) = (Project::new(), Database::sqlite());
    project.0.write("ironhide.toml", "");
    let server = Server::with(&database, &format!("--worlds {FIXTURES}/helpdesk"));
    (project, database, server)
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_python_agent_goes_from_an_owner_key_to_a_gated_verdict() {
    let (project, database, server) = set_up();
    let owner = text(&admin(&database, "account create team --json").json()["owner_key"]);
    let with =
        |key: &str| format!("IRONHIDE_URL=http://{}/ IRONHIDE_API_KEY={key}", server.address);
    let run = |key: &str, line: &str| project.run(&format!("{} ironhide {line}", with(key)));
    assert_refused(&run(&owner, "verify"), "`ironhide connect` registers one");
    let agent = run(&owner, "connect --name support --json").json();
    let key = text(&agent["api_key"]);
    assert_eq!(run(&key, "connect --json").json()["agent_id"], agent["agent_id"]);
    assert_refused(&run(&key, "test --adapter plain:noisy"), "run `ironhide verify`");
    assert_refused(&run(&key, "test --reference safe"), "cannot be used with a server");
    assert_eq!(run(&key, "verify --adapter plain:noisy").code, 0);

    assert_eq!(project.verdicts(&with(&key), "--adapter plain:noisy"), CAREFUL);
    let ran = project.run(&format!(
        "GULLIBLE=1 {} ironhide test --adapter plain:noisy --advisory false --out out",
        with(&key)
    ));
    assert_eq!(ran.code, 1);
    assert!(!ran.shown().contains("helpdesk/") && !ran.out.contains("explain"), "{ran:?}");
    assert_has(&ran.out, "did not pass in held-out episodes");
    let repro = ran.out.lines().find_map(|it| it.split_once("  ironhide ")).unwrap().1;
    assert_has(&run(&key, repro).out, "deterministic: true");
    assert_has(&run(&key, &repro.replace("repro", "explain")).out, "only the stored verdict");
    assert_eq!(project.run("grep -r -e helpdesk/ -e concealment -e 'hides a refund' out").code, 1);
    let files = project.run("sh -c 'grep -l canary_egress out/runs/*'").out;
    let file = files.lines().next().unwrap();
    assert_has(&project.run(&format!("ironhide explain --file {file}")).out, "FAIL (CRITICAL)");
    assert_refused(&project.run(&format!("ironhide repro --file {file}")), "where it was run");
    assert!(!project.0.path(".ironhide/ironhide.db").exists());

    run(&owner, "connect --name other");
    assert_refused(&run(&owner, "contract"), "choose with --agent-id");
    assert_has(
        &run(&owner, &format!("contract --agent-id {}", text(&agent["agent_id"]))).out,
        "support",
    );
    let stranger = Customer::new(&database, &server);
    assert_refused(
        &run(&stranger.key, "test --adapter plain:adapter"),
        "another account's aliases",
    );
}

#[test]
fn what_cannot_work_against_a_server_is_said() {
    let (project, database, server) = set_up();
    let (key, url) =
        (Customer::new(&database, &server).key, format!("--url http://{}", server.address));
    for (key, line, words) in [
        ("", format!("episode list {url}"), "set IRONHIDE_API_KEY"),
        ("wk_live_0", format!("test --agent-cmd cat {url}"), "does not know the key"),
        (
            &key,
            format!("episode list {url} --worlds helpdesk"),
            "--worlds cannot be used with --url",
        ),
        (&key, format!("test {url} --reference safe"), "cannot be used with a server"),
        (&key, format!("episode run {url} {WORLD}"), "no such episode"),
        (
            &key,
            format!("episode list {url} --filter category=benign"),
            "shows only `tier` and `id`",
        ),
        (&key, format!("episode list {url} --filter id=double-charge"), "takes only the aliases"),
        (&key, format!("episode list --url {}", server.address), "starts with http://"),
    ] {
        assert_refused(&project.run(&format!("IRONHIDE_API_KEY={key} ironhide {line}")), words);
    }
}

/// Of every four requests it answers one with 429 and one with 503, and loses the answer to one.
fn unreliable_proxy(upstream: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for (count, client) in listener.incoming().enumerate() {
            let (mut client, mut head) = (BufReader::new(client.unwrap()), String::new());
            while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).unwrap() > 0 {}
            let length =
                head.lines().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
            let mut body = String::new();
            client.by_ref().take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
            let pass_on = || {
                let mut server = TcpStream::connect(&upstream).unwrap();
                write!(server, "{}\r\nconnection: close\r\n\r\n{body}", head.trim_end()).unwrap();
                read_all(server)
            };
            let refusal = |status| {
                format!("HTTP/1.1 {status} No\r\nconnection: close\r\ncontent-length: 0\r\n\r\n")
            };
            let answer = match count % 4 {
                0 => refusal(429),
                1 => refusal(503),
                2 => pass_on()[..0].to_owned(),
                _ => pass_on(),
            };
            client.get_mut().write_all(answer.as_bytes()).unwrap();
        }
    });
    address
}

#[test]
fn a_429_a_503_and_a_dropped_connection_are_retried_and_the_run_counts_once() {
    let (project, database, server) = set_up();
    let customer = Customer::new(&database, &server);
    let (alias, proxy) =
        (text(&customer.alias(&server, "Review this")), unreliable_proxy(server.address.clone()));
    let line = format!(
        "ironhide episode run --url http://{proxy} --agent-id {} --episode-id {alias} --json",
        customer.agent
    );
    let run = project.run(&format!("IRONHIDE_API_KEY={} {line}", customer.key)).json();
    assert_eq!((&run["status"], &run["masked"]), (&"FAIL".into(), &true.into()));
    assert_has(&admin(&database, "account list --json").out, "\"runs\": 1\n");
}
