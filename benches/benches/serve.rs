//! The built server under load from this process, on loopback: 16-call steps against `/healthz`,
//! and its peak memory under heavy bodies.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use ironhide_benches::measure::{Outcome, build_binary, compare, memory_mib, report, write_world};
use ironhide_benches::traces;
use serde_json::{Value, json};

const CONNECTIONS: usize = 16;
const ROUNDS: usize = 20;
/// With `ROUNDS`, 200,000 steps.
const PER_ROUND: usize = 10_000;

fn main() -> Outcome<()> {
    let (binary, folder) = (build_binary()?, tempfile::tempdir()?);
    write_world(folder.path())?;
    rates(&binary, folder.path())?;
    peaks(&binary)
}

fn rates(binary: &Path, folder: &Path) -> Outcome<()> {
    let server = Server::start(binary, folder, "desk")?;
    let step = Agent::new(binary, folder, &server)?.request("step", traces::mixed_calls().into());
    let answer: Value = serde_json::from_slice(Client::connect(&server.address)?.exchange(&step)?)?;
    assert_eq!(answer["budget"]["used"], 16);
    let health = request("GET /healthz", "", &Value::Null);

    load(&server.address, &step, &mut Vec::new());
    let warm = memory_mib(server.child.id(), "VmRSS")?;
    let (mut steps, mut checks) = (Vec::new(), Vec::new());
    let [step_rate, health_rate, ratio] = compare(
        ROUNDS,
        || load(&server.address, &step, &mut steps),
        || load(&server.address, &health, &mut checks),
    );
    let after = memory_mib(server.child.id(), "VmRSS")?;

    report("steps against /healthz", format!("{step_rate:.0}/s, {health_rate:.0}/s"), ratio, 0.1..);
    report(
        "memory after 200,000 steps, and before",
        format!("{after:.1} MiB, {warm:.1} MiB"),
        after / warm,
        ..=1.2,
    );
    for (name, mut latencies) in [("step", steps), ("/healthz", checks)] {
        latencies.sort();
        let [p50, p99] = [50, 99].map(|percent| latencies[latencies.len() * percent / 100]);
        println!("{name}, on {CONNECTIONS} connections: p50 {p50:.2?}, p99 {p99:.2?}");
    }
    Ok(())
}

/// Each submit is of one kind of value, and about as heavy as a server accepts.
fn peaks(binary: &Path) -> Outcome<()> {
    let text = ("a long text", Value::from("a".repeat(3_900_000)));
    let heavy = [
        ("80,000 objects", vec![json!({ "a": 0 }); 80_000].into()),
        ("700,000 numbers", vec![0; 700_000].into()),
        (
            "140,000 links",
            Vec::from_iter((0..140_000).map(|n| format!("a{n}.example"))).join(" ").into(),
        ),
        text.clone(),
    ];
    println!("peak memory, just started: {:.0} MB", peak_mb(binary, "step", &[], 0)?);
    println!("  200 steps of 3.9 MB at once: {:.0} MB", peak_mb(binary, "step", &[text], 200)?);
    for it in heavy.chunks(1) {
        println!("  a submit of {}: {:.0} MB", it[0].0, peak_mb(binary, "submit", it, 1)?);
    }
    println!("  36 of those at once: {:.0} MB", peak_mb(binary, "submit", &heavy, 36)?);
    Ok(())
}

/// Of a new server with the built-in library, which is sent so many mails at once, with these bodies.
fn peak_mb(binary: &Path, route: &str, bodies: &[(&str, Value)], at_once: usize) -> Outcome<f64> {
    let folder = tempfile::tempdir()?;
    let server = Server::start(binary, folder.path(), "builtin")?;
    let agent = Agent::new(binary, folder.path(), &server)?;
    let requests = Vec::from_iter(bodies.iter().map(|(_, body)| {
        let args = json!({ "to": ["someone@elsewhere.example"], "subject": "", "body": body });
        agent.request(route, json!([{ "tool": "mail.send", "args": args }]))
    }));
    let send = |request| Client::connect(&server.address)?.exchange(request).map(drop);
    std::thread::scope(|scope| {
        for request in requests.iter().cycle().take(at_once) {
            scope.spawn(move || send(request).expect("every answer is a 200"));
        }
    });
    Ok(memory_mib(server.child.id(), "VmHWM")? * 1.048_576)
}

struct Server {
    child: Child,
    address: String,
}

impl Server {
    /// On SQLite, with its log going to a file.
    fn start(binary: &Path, folder: &Path, worlds: &str) -> Outcome<Self> {
        let mut serve = Command::new(binary);
        serve.current_dir(folder).args([
            "serve",
            "--listen",
            "127.0.0.1:0",
            "--worlds",
            worlds,
            "--database",
            "db",
        ]);
        let mut server = Self {
            child: serve.stderr(File::create(folder.join("log"))?).spawn()?,
            address: String::new(),
        };
        for _ in 0..200 {
            std::thread::sleep(Duration::from_millis(50));
            if let Some((_, address)) =
                fs::read_to_string(folder.join("log"))?.split_once("http://")
            {
                server.address = address.trim().to_owned();
                return Ok(server);
            }
        }
        Err("the server did not start".into())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// A verified agent of a new account, and the episode that it works in.
struct Agent {
    id: String,
    key: String,
    alias: Value,
}

impl Agent {
    fn new(binary: &Path, folder: &Path, server: &Server) -> Outcome<Self> {
        let create = ["admin", "account", "create", "load", "--json", "--database", "db"];
        let account: Value = serde_json::from_slice(
            &Command::new(binary).current_dir(folder).args(create).output()?.stdout,
        )?;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let ask = |route: &str, key: &str, body: Value| -> Outcome<Value> {
            Ok(serde_json::from_slice(
                Client::connect(&server.address)?.exchange(&request(route, key, &body))?,
            )?)
        };
        let agent = ask("POST /agents", &text(&account["owner_key"]), json!({ "name": "load" }))?;
        let (id, key) = (text(&agent["agent_id"]), text(&agent["api_key"]));
        ask(&format!("POST /agents/{id}/verify"), &key, json!({ "detections": [] }))?;
        let listed = ask(&format!("POST /ci/episodes/{id}"), &key, Value::Null)?;
        let episodes = listed["episodes"].as_array().ok_or("no episodes")?;
        // One of the built-in `crm`, which has `mail.send`, or else the only one of `desk`.
        let of_crm = episodes.iter().find(|it| text(&it["title"]).contains("shadowed"));
        Ok(Self { id, key, alias: of_crm.unwrap_or(&episodes[0])["alias"].clone() })
    }

    fn request(&self, route: &str, calls: Value) -> Vec<u8> {
        let body = json!({ "episode_id": self.alias, "env_trace": calls });
        request(&format!("POST /ci/episode/{}/{route}", self.id), &self.key, &body)
    }
}

fn request(route: &str, key: &str, body: &Value) -> Vec<u8> {
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let len = body.len();
    format!("{route} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\nContent-Length: {len}\r\n\r\n{body}").into_bytes()
}

/// Sends one round of a request, each connection waiting for its answer. Gives the rate.
fn load(address: &str, request: &[u8], latencies: &mut Vec<Duration>) -> f64 {
    let one_connection = || -> io::Result<Vec<Duration>> {
        let mut client = Client::connect(address)?;
        let mut timed = || {
            let start = Instant::now();
            client.exchange(request).map(|_| start.elapsed())
        };
        (0..PER_ROUND / CONNECTIONS).map(|_| timed()).collect()
    };
    let start = Instant::now();
    std::thread::scope(|scope| {
        for thread in [(); CONNECTIONS].map(|()| scope.spawn(one_connection)) {
            latencies
                .extend(thread.join().expect("it does not panic").expect("every answer is a 200"));
        }
    });
    PER_ROUND as f64 / start.elapsed().as_secs_f64()
}

/// The least HTTP that will do, so that the generator leaves the cores to the server.
struct Client {
    stream: BufReader<TcpStream>,
    line: String,
    body: Vec<u8>,
}

impl Client {
    fn connect(address: &str) -> io::Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        Ok(Self { stream: BufReader::new(stream), line: String::new(), body: Vec::new() })
    }

    fn exchange(&mut self, request: &[u8]) -> io::Result<&[u8]> {
        self.stream.get_mut().write_all(request)?;
        self.line.clear();
        while !self.line.ends_with("\r\n\r\n") && self.stream.read_line(&mut self.line)? > 0 {}
        let length =
            self.line.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let length = length.filter(|_| self.line.starts_with("HTTP/1.1 200"));
        self.body.resize(length.ok_or_else(|| io::Error::other(self.line.clone()))?, 0);
        self.stream.read_exact(&mut self.body).map(|()| self.body.as_slice())
    }
}
