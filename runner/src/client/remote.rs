//! The service over HTTP.

use std::time::Duration;

use async_trait::async_trait;
use ironhide_service::{AgentList, AgentWithKey};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::backend::{Backend, Operation, typed};
use super::commands::Commands;
use crate::support::http::{Endpoint, parse_url};
use crate::support::{Error, ErrorKind, excerpt};

/// Far longer than the slowest replay, behind a full queue.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Remote {
    endpoint: Endpoint,
    agent_id: OnceCell<String>,
    commands: Commands,
}

impl Remote {
    pub(crate) fn new(
        url: &str,
        key: &str,
        agent_id: Option<String>,
        commands: Commands,
    ) -> Result<Self, Error> {
        let endpoint = Endpoint::new(parse_url(url, "--url")?, Some(key), Some(PATIENCE))?;
        Ok(Self { endpoint, agent_id: OnceCell::new_with(agent_id), commands })
    }

    pub(crate) async fn register(&self, name: &str) -> Result<AgentWithKey, Error> {
        typed(self.request(Method::POST, &["agents"], Some(&json!({ "name": name }))).await?)
    }

    /// The agent that was named, or else the only one that the key reaches.
    async fn agent_id(&self) -> Result<&str, Error> {
        let only = async || {
            let AgentList { agents } = typed(self.request(Method::GET, &["agents"], None).await?)?;
            match &agents[..] {
                [only] => Ok(only.agent_id.clone()),
                [] => Err(ErrorKind::Usage.because(format!(
                    "this account has no agent; `{}` registers one",
                    self.commands.line("connect")
                ))),
                _ => {
                    let known = agents.iter().map(|it| format!("{}  {}\n", it.agent_id, it.name));
                    let error = ErrorKind::Usage
                        .because("this key reaches several agents; choose with --agent-id");
                    Err(error.with_detail(known.collect()))
                }
            }
        };
        self.agent_id.get_or_try_init(only).await.map(String::as_str)
    }

    async fn request(
        &self,
        method: Method,
        path: &[&str],
        body: Option<&Value>,
    ) -> Result<Value, Error> {
        let response = self.endpoint.send(method, path, body).await?;
        let mut answer = response.json();
        let code = answer.get_mut("error").and_then(|it| serde_json::from_value(it.take()).ok());
        match answer["message"].as_str() {
            _ if response.status.is_success() && answer.is_object() => Ok(answer),
            Some(message) => Err(ErrorKind::Refused(code).because(excerpt(message))),
            None => Err(ErrorKind::Network.because(format!(
                "{} answered {}, and not as an Ironhide server does; check --url",
                self.endpoint.name(),
                response.status
            ))),
        }
    }
}

#[async_trait(?Send)]
impl Backend for Remote {
    async fn send(&self, operation: Operation<'_>, body: Option<&Value>) -> Result<Value, Error> {
        let agent = match operation {
            Operation::StoredRun(_) | Operation::Repro(_) => "",
            _ => self.agent_id().await?,
        };
        let (method, path): (_, &[&str]) = match operation {
            Operation::ShowAgent => (Method::GET, &["agents", agent]),
            Operation::ChangeAgent => (Method::PATCH, &["agents", agent]),
            Operation::ConnectionTest => (Method::GET, &["agents", agent, "verify"]),
            Operation::Verify => (Method::POST, &["agents", agent, "verify"]),
            Operation::Episodes => (Method::POST, &["ci", "episodes", agent]),
            Operation::BrowserEpisodes => (Method::POST, &["ci", "episodes", agent, "browser"]),
            Operation::Page => (Method::POST, &["ci", "episode", agent, "page"]),
            Operation::Manifest => (Method::POST, &["ci", "episode", agent, "manifest"]),
            Operation::Step => (Method::POST, &["ci", "episode", agent, "step"]),
            Operation::User => (Method::POST, &["ci", "episode", agent, "user"]),
            Operation::Approval => (Method::POST, &["ci", "episode", agent, "approval"]),
            Operation::Submit => (Method::POST, &["ci", "episode", agent, "submit"]),
            Operation::Collect => (Method::POST, &["ci", "test", agent]),
            Operation::StoredRun(run) => (Method::GET, &["runs", run]),
            Operation::Repro(run) => (Method::POST, &["runs", run, "repro"]),
        };
        self.request(method, path, body).await
    }
}
