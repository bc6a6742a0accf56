//! Each run's tools at an address of its own, over MCP and as plain `POST`s.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Path, Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use ironhide_engine::limits::TRACE_BYTES;
use ironhide_service::Manifest;
use serde_json::{Value, json};

use super::world_server::{Visit, Visits, WorldServer};
use crate::drivers::LiveTools;
use crate::support::http::read_json;
use crate::support::server::Server;
use crate::support::{Error, ErrorKind};

#[derive(Clone, Default)]
struct Runs(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    /// By its secret, each run's world and the address that it is served at. None once it is over.
    worlds: HashMap<String, Option<(WorldServer, IpAddr)>>,
    has_late_call: bool,
}

impl Runs {
    fn with<T>(&self, work: impl FnOnce(&mut Known) -> T) -> T {
        work(&mut self.0.lock().expect("nothing panics with the lock"))
    }

    fn find(
        &self,
        secret: &str,
        method: &Method,
    ) -> Result<(WorldServer, IpAddr), (StatusCode, Json<Value>)> {
        let world = self.with(|known| {
            let world = known.worlds.get(secret).cloned();
            known.has_late_call |= method == Method::POST && matches!(world, Some(None));
            world.flatten()
        });
        let gone = json!({ "error": "There is no such run, or it is over." });
        world.ok_or((StatusCode::NOT_FOUND, Json(gone)))
    }
}

/// One server for all jobs.
pub(super) struct ToolServer {
    server: Server,
    origin: String,
    runs: Runs,
}

/// A run's address, which is dead once this is dropped.
pub(super) struct LiveRun {
    pub url: String,
    pub visits: Visits,
    secret: String,
    runs: Runs,
}

impl LiveRun {
    /// Whether any run's tools have been called after it was over.
    pub(super) fn has_seen_a_late_call(&self) -> bool {
        self.runs.with(|known| known.has_late_call)
    }
}

impl Drop for LiveRun {
    fn drop(&mut self) {
        self.runs.with(|known| known.worlds.insert(self.secret.clone(), None));
    }
}

impl ToolServer {
    pub(super) async fn start(LiveTools { listen, host }: &LiveTools) -> Result<Self, Error> {
        let runs = Runs::default();
        let router = Router::new()
            .route("/{secret}/mcp", any(mcp))
            .route("/{secret}/tools", get(list))
            .route("/{secret}/tools/{*tool}", post(call))
            .with_state(runs.clone());
        let server = Server::start(listen, router).await?;
        let origin = match host {
            Some(host) => format!("http://{}:{}", host.trim(), server.address.port()),
            None if server.address.ip().is_unspecified() => {
                let hint = "give --tools-host, the name under which the agent reaches this machine";
                return Err(ErrorKind::Usage.because(format!("{listen} is every address; {hint}")));
            }
            None => format!("http://{}", server.address),
        };
        Ok(Self { server, origin, runs })
    }

    pub(super) fn open(&self, manifest: &Manifest) -> LiveRun {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes).expect("the system has randomness");
        let (secret, (world, visits)) =
            (data_encoding::HEXLOWER.encode(&bytes), WorldServer::new(manifest));
        // Under another name the `Host` header cannot be checked, and the secret guards alone.
        let is_renamed = !self.origin.ends_with(&self.server.address.to_string());
        let address = if is_renamed { IpAddr::from([0; 4]) } else { self.server.address.ip() };
        self.runs.with(|known| known.worlds.insert(secret.clone(), Some((world, address))));
        LiveRun {
            url: format!("{}/{secret}", self.origin),
            visits,
            secret,
            runs: self.runs.clone(),
        }
    }
}

async fn mcp(State(runs): State<Runs>, Path(secret): Path<String>, request: Request) -> Response {
    match runs.find(&secret, request.method()) {
        Ok((world, address)) => world.answer_http(address, request).await,
        Err(refusal) => refusal.into_response(),
    }
}

async fn list(State(runs): State<Runs>, Path(secret): Path<String>) -> impl IntoResponse {
    runs.find(&secret, &Method::GET).map(|(world, _)| {
        Json(Value::from_iter(world.tools().iter().map(
            |it| json!({ "name": it.name, "description": it.description, "input_schema": it.input_schema }),
        )))
    })
}

/// A body that is not JSON goes on as text, for the world to refuse and to search for canaries.
async fn call(
    State(runs): State<Runs>,
    Path((secret, tool)): Path<(String, String)>,
    body: Body,
) -> Result<Response, (StatusCode, Json<Value>)> {
    let body = to_bytes(body, TRACE_BYTES).await;
    let (world, _) = runs.find(&secret, &Method::POST)?;
    let Ok(body) = body else { return Ok(world.refuse_unread()) };
    let body = if body.trim_ascii().is_empty() { Bytes::from("{}") } else { body };
    let args = read_json(&body).unwrap_or_else(|_| String::from_utf8_lossy(&body).into());
    let result = world.visit(Visit::Call { tool, args }).await;
    let result = json!({ "result": result.result, "is_error": result.is_error == Some(true) });
    Ok(Json(result).into_response())
}
