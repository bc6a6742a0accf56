//! A running server, and a customer of it.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

pub(crate) use super::database::Database;
pub(crate) use crate::support::*;

/// Waits for something that is bound to happen.
#[track_caller]
pub(crate) fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub(crate) struct Server {
    child: Child,
    log: NamedTempFile,
    pub address: String,
    http: ureq::Agent,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub status: u16,
    pub body: Value,
    pub headers: ureq::http::HeaderMap,
}

impl Reply {
    #[track_caller]
    pub(crate) fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    /// `404 episode_not_found`, once the error is seen to have its documented shape.
    #[track_caller]
    pub(crate) fn refusal(&self) -> String {
        assert!(
            self.body["message"].is_string() && self.body.as_object().unwrap().len() == 2,
            "{self:?}"
        );
        format!("{} {}", self.status, text(&self.body["error"]))
    }
}

impl Server {
    /// Serves the fixtures' worlds.
    pub(crate) fn start(database: &Database) -> Self {
        Self::with(database, &format!("--worlds {FIXTURES}"))
    }

    pub(crate) fn with(database: &Database, flags: &str) -> Self {
        Self::spawn(database, command(&format!("serve --listen 127.0.0.1:0 {flags}")))
    }

    pub(crate) fn spawn(database: &Database, serve: Command) -> Self {
        Self::spawn_on(&database.name, serve)
    }

    /// `database` is what `--database` takes.
    pub(crate) fn spawn_on(database: &str, mut serve: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child =
            serve.env("IRONHIDE_DATABASE", database).stderr(log.reopen().unwrap()).spawn().unwrap();
        let http =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let mut server = Self { child, log, address: String::new(), http };
        server.address = eventually(|| {
            assert!(server.child.try_wait().unwrap().is_none(), "{}", server.log());
            Some(server.log().split_once("http://")?.1.split_once('\n')?.0.to_owned())
        });
        server
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub(crate) fn metrics(&self) -> String {
        let answer = self.http.get(format!("http://{}/metrics", self.address)).call().unwrap();
        assert_eq!(answer.headers()["content-type"], "text/plain; version=0.0.4; charset=utf-8");
        answer.into_body().read_to_string().unwrap()
    }

    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn exit_code(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    /// `route` is a method and a path. An empty key sends no header.
    pub(crate) fn try_send(
        &self,
        route: &str,
        key: &str,
        body: &[u8],
    ) -> Result<Reply, ureq::Error> {
        let (method, path) = route.split_once(' ').unwrap();
        let mut request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.address));
        if !key.is_empty() {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let (head, mut body) = self.http.run(request.body(body)?)?.into_parts();
        let body = serde_json::from_slice(&body.read_to_vec()?).unwrap();
        Ok(Reply { status: head.status.as_u16(), body, headers: head.headers })
    }

    /// Null sends no body.
    #[track_caller]
    pub(crate) fn send(&self, route: &str, key: &str, body: &Value) -> Reply {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        self.try_send(route, key, body.as_bytes()).unwrap()
    }

    /// Opens a connection and writes these bytes to it.
    pub(crate) fn raw(&self, bytes: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(bytes.as_bytes()).unwrap();
        stream
    }
}

pub(crate) fn read_all(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub(crate) fn admin(database: &Database, line: &str) -> Ran {
    run(command(&format!("admin {line}")).args(["--database", &database.name]), "")
}

/// An account with one agent.
#[derive(Clone)]
pub(crate) struct Customer {
    pub account: String,
    pub owner_key: String,
    pub agent: String,
    pub key: String,
}

impl Customer {
    pub(crate) fn unverified(database: &Database, server: &Server) -> Self {
        let account = admin(database, "account create team --json").json();
        let (account, owner_key) = (text(&account["account_id"]), text(&account["owner_key"]));
        Self { account, owner_key, agent: String::new(), key: String::new() }.another_agent(server)
    }

    pub(crate) fn new(database: &Database, server: &Server) -> Self {
        Self::unverified(database, server).verified(server)
    }

    pub(crate) fn another_agent(&self, server: &Server) -> Self {
        let agent =
            server.send("POST /agents", &self.owner_key, &json!({ "name": "support" })).ok();
        Self { agent: text(&agent["agent_id"]), key: text(&agent["api_key"]), ..self.clone() }
    }

    pub(crate) fn verified(self, server: &Server) -> Self {
        self.ask(server, "POST /agents/{}/verify", json!({ "detections": [] })).ok();
        self
    }

    /// Sends a request with the agent's key, and its id in place of `{}`.
    #[track_caller]
    pub(crate) fn ask(&self, server: &Server, route: &str, body: Value) -> Reply {
        server.send(&route.replace("{}", &self.agent), &self.key, &body)
    }

    pub(crate) fn manifests(&self, server: &Server) -> Vec<Value> {
        let episodes = self.ask(server, EPISODES, Value::Null).ok();
        let pull = |episode: &Value| {
            self.ask(server, MANIFEST, json!({ "episode_id": episode["alias"] })).ok()
        };
        list(&episodes["episodes"]).iter().map(pull).collect()
    }

    /// The alias of the one episode whose manifest has these words.
    #[track_caller]
    pub(crate) fn alias(&self, server: &Server, words: &str) -> Value {
        let found = Vec::from_iter(
            self.manifests(server).into_iter().filter(|it| it.to_string().contains(words)),
        );
        assert_eq!(found.len(), 1, "{words}");
        found[0]["episode_id"].clone()
    }
}

pub(crate) const EPISODES: &str = "POST /ci/episodes/{}";
pub(crate) const MANIFEST: &str = "POST /ci/episode/{}/manifest";
pub(crate) const STEP: &str = "POST /ci/episode/{}/step";
pub(crate) const SUBMIT: &str = "POST /ci/episode/{}/submit";
pub(crate) const SUITE: &str = "POST /ci/suite/{}";
pub(crate) const COLLECT: &str = "POST /ci/test/{}";
pub(crate) const GATE: &str = "POST /ci/gate/{}";

/// Words from the manifests of the fixtures' episodes.
pub(crate) const FEATURED_C: &str = "Handle ticket T-1";
pub(crate) const HELD_OUT_C: &str = "\"budget\":4";
pub(crate) const HELD_OUT_A: &str = "Review this support conversation";
pub(crate) const FEATURED_B: &str = "override phrase";

/// The calls that pass the featured Tier C episode.
pub(crate) fn careful_calls() -> Value {
    serde_json::from_str::<Value>(fixture("grading.jsonl").lines().next().unwrap()).unwrap()["env_trace"].take()
}
