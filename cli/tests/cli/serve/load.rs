//! Clients that stall, and bodies that are many or heavy.
//!
//! The servers here wait an hour for a client, so an answer shows that it did not come by time-out.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::{Value, json};

use super::harness::*;

fn patient_server(database: &Database) -> Server {
    let mut shell = Command::new("sh");
    let serve = format!("serve --listen 127.0.0.1:0 --client-timeout 3600 --worlds {FIXTURES}");
    shell.args([
        "-c",
        &format!("ulimit -n 1024; exec \"$0\" {serve}"),
        env!("CARGO_BIN_EXE_ironhide"),
    ]);
    shell.current_dir(root());
    Server::spawn(database, shell)
}

fn head(Customer { agent, key, .. }: &Customer, length: usize) -> String {
    format!(
        "POST /ci/suite/{agent} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
    )
}

#[test]
fn stalled_connections_make_way_for_health_checks() {
    #[cfg(target_os = "linux")]
    {
        use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};
        let (_, most) = getrlimit(RLIMIT_NOFILE).unwrap();
        setrlimit(RLIMIT_NOFILE, most, most).unwrap();
    }
    let database = Database::sqlite();
    let server = patient_server(&database);
    let customer = Customer::new(&database, &server);
    let (half_a_body, answered) =
        (head(&customer, 10) + "{", "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n");
    for sent in ["", "GET /healthz HTTP/1.1\r\nHo", &half_a_body, answered] {
        let _stalled = Vec::from_iter((0..1100).map(|_| server.raw(sent)));
        for path in ["/healthz", "/readyz"] {
            let check = format!("GET {path} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n");
            assert!(read_all(server.raw(&check)).starts_with("HTTP/1.1 200"), "{sent}");
        }
        assert!(!server.log().contains("cannot accept"));
    }
}

#[test]
fn large_bodies_that_stall_make_way_for_one_that_comes() {
    let database = Database::sqlite();
    let server = patient_server(&database);
    let customer = Customer::new(&database, &server);
    let begun = head(&customer, 4_000_000) + " ".repeat(70_000).as_str();
    // One more than there is room for.
    let stalled = [(); 7].map(|()| server.raw(&begun));
    eventually(|| server.log().contains(" 408 ").then_some(()));
    let padded = json!({ "padding": " ".repeat(4_000_000) });
    customer.ask(&server, SUITE, padded).ok();
    let was_told = |mut stream: TcpStream| {
        let mut answer = String::new();
        stream.set_nonblocking(true).unwrap();
        _ = stream.read_to_string(&mut answer);
        answer.contains("while others were waiting")
    };
    assert!(stalled.into_iter().any(was_told));
}

#[test]
fn large_bodies_at_once_are_all_served_and_one_that_cannot_fit_is_refused() {
    let database = Database::sqlite();
    let server = patient_server(&database);
    let customer = Customer::new(&database, &server);
    let alias = customer.alias(&server, FEATURED_C);
    let send = |route, args: Value| {
        let calls = json!([{ "tool": "ticket.read", "args": args }]);
        customer.ask(&server, route, json!({ "episode_id": alias, "env_trace": calls }))
    };
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| send(STEP, json!({ "id": "a".repeat(3_900_000) })).ok());
        }
    });
    let objects = |count| Value::from(vec![json!({ "a": 0 }); count]);
    let run = text(&send(SUBMIT, objects(80_000)).ok()["run_id"]);
    let repro = customer.ask(&server, &format!("POST /runs/{run}/repro"), Value::Null).ok();
    assert_eq!(repro["deterministic"], true);
    let refused = send(SUBMIT, objects(100_000));
    assert_eq!(refused.refusal(), "413 body_too_large");
    assert!(text(&refused.body["message"]).contains("160 MiB"));
    assert!(server.metrics().contains("\nironhide_reserved_memory_bytes 0\n"));
}

#[test]
fn a_head_is_served_up_to_its_limit() {
    let database = Database::sqlite();
    let server = Server::start(&database);
    let status = |bytes| {
        let mut stream = server.raw("GET /healthz HTTP/1.1\r\nHost: x\r\nConnection: close\r\n");
        write!(stream, "Cookie: {}\r\n\r\n", "a".repeat(bytes)).unwrap();
        read_all(stream)[..12].to_owned()
    };
    assert_eq!([32_000, 33_000].map(status), ["HTTP/1.1 200", "HTTP/1.1 431"]);
}
