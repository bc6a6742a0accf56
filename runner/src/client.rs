//! The service's use cases with their types, the same embedded and against a server.

use std::sync::Arc;

use ironhide_service::{
    AgentView, AgentWithKey, Collection, EpisodeList, ErrorCode, Manifest, OpenedRun, Repro,
    RunView, Service, Step,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Error;
use crate::backend::{Backend, Embedded, Operation, Remote};

/// One agent's hold on the service.
pub struct Client {
    backend: Box<dyn Backend>,
    embedded: Option<Arc<Service>>,
}

pub(crate) fn typed<T: DeserializeOwned>(answer: Value) -> Result<T, Error> {
    serde_json::from_value(answer)
        .map_err(|error| Error::new(format!("the server's answer cannot be read: {error}")))
}

impl Client {
    /// For a service from [`Service::embedded`].
    pub fn embedded(service: Service) -> Self {
        let service = Arc::new(service);
        Self { backend: Box::new(Embedded(service.clone())), embedded: Some(service) }
    }

    /// For a server. Without `agent_id`, the key must reach exactly one agent.
    pub fn remote(url: &str, key: &str, agent_id: Option<String>) -> Result<Self, Error> {
        Ok(Self { backend: Box::new(Remote::new(url, key, agent_id)?), embedded: None })
    }

    /// Registers an agent on a server. None if the key is an agent's own, which cannot.
    pub async fn register(url: &str, key: &str, name: &str) -> Result<Option<AgentWithKey>, Error> {
        match Remote::new(url, key, None)?.register(name).await {
            Err(error) if error.code == Some(ErrorCode::OwnerKeyRequired) => Ok(None),
            registered => registered.map(Some),
        }
    }

    /// Leaves an embedded database tidy.
    pub async fn close(self) {
        if let Some(service) = self.embedded {
            service.close().await;
        }
    }

    /// The service, if it is in this process.
    pub(crate) fn service(&self) -> Option<&Service> {
        self.embedded.as_deref()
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

    /// A stored verdict.
    pub async fn stored_run(&self, run_id: &str) -> Result<RunView, Error> {
        self.send(Operation::StoredRun(run_id), None).await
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

    pub(crate) async fn submit(&self, trajectory: &Value) -> Result<RunView, Error> {
        self.send(Operation::Submit, Some(trajectory)).await
    }

    /// Always by name, so that a stale run or another pipeline's never counts.
    pub(crate) async fn collect(
        &self,
        label: &str,
        suite: &[&str],
        run_ids: &[&str],
    ) -> Result<Collection, Error> {
        let request = json!({ "label": label, "episode_ids": suite, "run_ids": run_ids });
        self.send(Operation::Collect, Some(&request)).await
    }

    async fn send<T: DeserializeOwned>(
        &self,
        operation: Operation<'_>,
        body: Option<&Value>,
    ) -> Result<T, Error> {
        typed(self.backend.send(operation, body).await?)
    }
}
