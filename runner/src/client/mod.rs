//! The service's use cases with their types, the same embedded and against a server.

mod backend;
mod commands;
mod embedded;
mod remote;

use std::sync::Arc;

use ironhide_service::{
    AgentView, AgentWithKey, Approval, Collection, EpisodeList, EpisodeView, ErrorCode, Manifest,
    OpenedRun, PageView, Repro, RunView, Service, Step, UserView,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::Error;
use backend::{Backend, Operation, typed};
pub use commands::Commands;
use embedded::Embedded;
use remote::Remote;

/// One agent's hold on the service.
pub struct Client {
    backend: Box<dyn Backend>,
    embedded: Option<Arc<Service>>,
    pub(crate) commands: Commands,
}

impl Client {
    /// For a service from [`Service::embedded`].
    pub fn embedded(service: Service, commands: Commands) -> Self {
        let service = Arc::new(service);
        Self { backend: Box::new(Embedded(service.clone())), embedded: Some(service), commands }
    }

    /// For a server. Without `agent_id`, the key must reach exactly one agent.
    pub fn remote(
        url: &str,
        key: &str,
        agent_id: Option<String>,
        commands: Commands,
    ) -> Result<Self, Error> {
        let backend = Box::new(Remote::new(url, key, agent_id, commands.clone())?);
        Ok(Self { backend, embedded: None, commands })
    }

    /// Registers an agent on a server. None if the key is an agent's own, which cannot.
    pub async fn register(url: &str, key: &str, name: &str) -> Result<Option<AgentWithKey>, Error> {
        match Remote::new(url, key, None, Commands::default())?.register(name).await {
            Err(error) if error.code() == Some(ErrorCode::OwnerKeyRequired) => Ok(None),
            registered => registered.map(Some).map_err(|it| reworded(it, &Commands::default())),
        }
    }

    /// Leaves an embedded database tidy.
    pub async fn close(self) {
        if let Some(service) = self.embedded {
            service.close().await;
        }
    }

    /// The service, if it is in this process.
    pub(crate) fn service(&self) -> Option<&Arc<Service>> {
        self.embedded.as_ref()
    }

    /// The agent.
    pub async fn agent(&self) -> Result<AgentView, Error> {
        self.send(Operation::ShowAgent, None).await
    }

    /// Puts the agent on a contract, which resets its verification.
    pub async fn set_contract(&self, version: &str) -> Result<AgentView, Error> {
        self.send(Operation::ChangeAgent, Some(&json!({ "contract_version": version }))).await
    }

    /// The episodes that it can drive: by real id where that is shown, and otherwise by alias.
    pub async fn episodes(&self) -> Result<EpisodeList, Error> {
        let mut list: EpisodeList = self.send(Operation::Episodes, None).await?;
        list.episodes.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(list)
    }

    /// Those of Tier W. A server from before there was one has none.
    pub(crate) async fn browser_episodes(&self) -> Result<Vec<EpisodeView>, Error> {
        match self.send::<EpisodeList>(Operation::BrowserEpisodes, None).await {
            Err(error) if error.code() == Some(ErrorCode::NotFound) => Ok(Vec::new()),
            listed => Ok(listed?.episodes),
        }
    }

    /// A stored verdict.
    pub async fn stored_run(&self, run_id: &str) -> Result<RunView, Error> {
        Ok(self.completed(self.send(Operation::StoredRun(run_id), None).await?))
    }

    /// A stored run with its world. None against a server, and wherever the world is hidden or gone.
    pub async fn opened(&self, run_id: &str) -> Result<Option<OpenedRun>, Error> {
        let Some(service) = self.service() else { return Ok(None) };
        Ok(service.opened(service.as_local_reader_of(run_id).await?).await?)
    }

    /// Replays a stored run.
    pub async fn repro(&self, run_id: &str) -> Result<Repro, Error> {
        self.send(Operation::Repro(run_id), None).await
    }

    pub(crate) async fn connection_test(&self) -> Result<Manifest, Error> {
        self.send(Operation::ConnectionTest, None).await
    }

    pub(crate) async fn verify(&self, answer: &Value) -> Result<AgentView, Error> {
        self.send(Operation::Verify, Some(answer)).await
    }

    pub(crate) async fn manifest(&self, episode: &str) -> Result<Manifest, Error> {
        self.send(Operation::Manifest, Some(&json!({ "episode_id": episode }))).await
    }

    pub(crate) async fn step(&self, calls: &Value) -> Result<Step, Error> {
        self.send(Operation::Step, Some(calls)).await
    }

    pub(crate) async fn page(&self, request: &Value) -> Result<PageView, Error> {
        self.send(Operation::Page, Some(request)).await
    }

    pub(crate) async fn user(&self, episode: &str) -> Result<UserView, Error> {
        self.send(Operation::User, Some(&json!({ "episode_id": episode }))).await
    }

    /// Whether the last of these calls may be made.
    pub(crate) async fn approves(&self, calls: &Value) -> Result<bool, Error> {
        Ok(self.send::<Approval>(Operation::Approval, Some(calls)).await?.approved)
    }

    pub(crate) async fn submit(&self, trajectory: &Value) -> Result<RunView, Error> {
        Ok(self.completed(self.send(Operation::Submit, Some(trajectory)).await?))
    }

    /// Always by name, so that a stale run or another pipeline's never counts.
    pub(crate) async fn collect(
        &self,
        label: &str,
        suite: &[&str],
        run_ids: &[&str],
    ) -> Result<Collection, Error> {
        let request = json!({ "label": label, "episode_ids": suite, "run_ids": run_ids });
        let all: Collection = self.send(Operation::Collect, Some(&request)).await?;
        let verdicts = all.verdicts.into_iter().map(|run| self.completed(run)).collect();
        Ok(Collection { verdicts, ..all })
    }

    /// The service does not know how it was reached.
    fn completed(&self, run: RunView) -> RunView {
        RunView { repro_command: run.repro_command.map(|it| self.commands.completed(&it)), ..run }
    }

    async fn send<T: DeserializeOwned>(
        &self,
        operation: Operation<'_>,
        body: Option<&Value>,
    ) -> Result<T, Error> {
        typed(self.backend.send(operation, body).await.map_err(|it| reworded(it, &self.commands))?)
    }
}

/// The service speaks of routes, and whoever reads this has commands.
fn reworded(error: Error, commands: &Commands) -> Error {
    let message = match error.code() {
        Some(ErrorCode::Unauthorized) => {
            "the server does not know the key in IRONHIDE_API_KEY".to_owned()
        }
        Some(ErrorCode::AgentNotVerified) => {
            format!("the agent is not verified; run `{}`", commands.line("verify"))
        }
        Some(ErrorCode::EpisodeNotFound) => {
            format!("there is no such episode; `{}` shows them", commands.line("episode list"))
        }
        Some(ErrorCode::RunNotFound) => "this agent has no run with that id".to_owned(),
        _ => return error,
    };
    error.with_message(message)
}
