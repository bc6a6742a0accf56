//! Who is calling. Each type here is proof that a key was checked, and only this file makes them.
//!
//! Keys are looked up on every request and never cached, so a replaced one stops working on every
//! server at once.

use crate::secrets::KeyHash;
use crate::store::{Agent, Holder, Run};
use crate::{Error, ErrorCode, Service};

/// The holder of any valid key.
pub struct KeyAccess(pub(crate) KeyHash);

/// The holder of an account's owner key.
pub struct OwnerAccess {
    pub(crate) account_id: String,
}

/// The holder of an agent's key, or of its account's.
pub struct AgentAccess(pub(crate) Agent);

/// The same, for an agent that has passed the connection test.
pub struct VerifiedAgent(pub(crate) Agent);

/// The holder of the key of a run's agent, or of its account's.
pub struct RunAccess {
    pub(crate) agent: Agent,
    pub(crate) run: Run,
}

fn unauthorized() -> Error {
    ErrorCode::Unauthorized.because("Send a valid key as `Authorization: Bearer <key>`.")
}

pub(crate) fn owner_key_required() -> Error {
    ErrorCode::OwnerKeyRequired.because("This takes the account's owner key, not an agent's.")
}

pub(crate) fn agent_not_found() -> Error {
    ErrorCode::AgentNotFound.because("This key has no agent with that id.")
}

pub(crate) fn run_not_found() -> Error {
    ErrorCode::RunNotFound.because("This key has no run with that id.")
}

/// Names the caller in each line that this request logs. Only ids from the database get there.
fn log_as(account_id: &str, agent_id: Option<&str>) {
    let span = tracing::Span::current();
    span.record("account", tracing::field::display(account_id));
    if let Some(agent_id) = agent_id {
        span.record("agent", tracing::field::display(agent_id));
    }
}

impl AgentAccess {
    /// Requires that the agent has passed the connection test.
    pub fn verified(self) -> Result<VerifiedAgent, Error> {
        if !self.0.verified {
            let route = format!("/agents/{}/verify", self.0.id);
            let message = format!("Pass the connection test first: GET and then POST {route}.");
            return Err(ErrorCode::AgentNotVerified.because(message));
        }
        Ok(VerifiedAgent(self.0))
    }
}

impl Service {
    /// Requires a valid key, of either kind.
    pub async fn as_anyone(&self, key: &str) -> Result<KeyAccess, Error> {
        let key = KeyHash::of(key);
        self.holder(&key).await.map(|_| KeyAccess(key))
    }

    /// Requires an owner key.
    pub async fn as_owner(&self, key: &str) -> Result<OwnerAccess, Error> {
        match self.holder(&KeyHash::of(key)).await? {
            Holder { account_id, agent_id: None } => Ok(OwnerAccess { account_id }),
            Holder { .. } => Err(owner_key_required()),
        }
    }

    /// Requires a key that reaches this agent. Someone else's looks as if it did not exist.
    pub async fn as_agent(&self, key: &str, agent_id: &str) -> Result<AgentAccess, Error> {
        let key = KeyHash::of(key);
        if let Some(agent) = self.store.agent_for(&key, agent_id).await? {
            log_as(&agent.account_id, Some(&agent.id));
            return Ok(AgentAccess(agent));
        }
        self.holder(&key).await.and(Err(agent_not_found()))
    }

    /// Requires a key that reaches this run's agent.
    pub async fn as_reader_of(&self, key: &str, run_id: &str) -> Result<RunAccess, Error> {
        let key = KeyHash::of(key);
        let holder = self.store.holder(&key).await?.ok_or_else(unauthorized)?;
        if let Some(run) = self.store.run(run_id).await?
            && let Some(agent) = self.store.agent_for(&key, &run.agent_id).await?
        {
            log_as(&agent.account_id, Some(&agent.id));
            return Ok(RunAccess { agent, run });
        }
        log_as(&holder.account_id, holder.agent_id.as_deref());
        Err(run_not_found())
    }

    /// The one agent of an embedded service, which takes no key. A server has none.
    pub async fn as_local_agent(&self) -> Result<AgentAccess, Error> {
        let agent = if self.embedded { self.store.local_agent().await? } else { None };
        agent.map(AgentAccess).ok_or_else(agent_not_found)
    }

    /// One of that agent's runs.
    pub async fn as_local_reader_of(&self, run_id: &str) -> Result<RunAccess, Error> {
        let AgentAccess(agent) = self.as_local_agent().await?;
        let run = self.store.run(run_id).await?;
        let run = run.filter(|run| run.agent_id == agent.id).ok_or_else(run_not_found)?;
        Ok(RunAccess { agent, run })
    }

    async fn holder(&self, key: &KeyHash) -> Result<Holder, Error> {
        let holder = self.store.holder(key).await?.ok_or_else(unauthorized)?;
        log_as(&holder.account_id, holder.agent_id.as_deref());
        Ok(holder)
    }
}
