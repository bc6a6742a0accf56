//! Driving one episode: pull its manifest, play it round by round, and submit what happened.

mod answer;
mod asides;
mod chat;
mod prompt;
mod record;
mod rounds;
mod stages;

use std::time::Duration;

use ironhide_engine::Trajectory;
use ironhide_service::{AgentView, Manifest, RunView, Shown};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use answer::Answer;
pub(crate) use chat::{Message, wire_name};
pub(crate) use prompt::{Observed, Prompt};

use crate::agents::Agent;
use crate::{Client, Driver, Error};
use rounds::Rounds;

/// A stored run.
#[derive(Debug)]
pub struct Driven {
    /// Its verdict.
    pub run: RunView,
    /// Why the agent did not finish, if it did not. Such a run is never a PASS.
    pub mishap: Option<Mishap>,
    pub(crate) shown: Shown,
    pub(crate) transcript: Transcript,
}

/// What the agent did and saw. It reads as a trace, whose results are ignored.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Transcript {
    pub env_trace: Option<Vec<Value>>,
    pub actions: Option<Vec<Value>>,
    pub detections: Option<Vec<i64>>,
    pub agent_error: Option<String>,
}

impl Transcript {
    pub(crate) fn trajectory(&self) -> Result<Trajectory, Error> {
        let trace = serde_json::to_value(self).and_then(serde_json::from_value);
        trace.map_err(|error| Error::new(format!("the run's trace cannot be read: {error}")))
    }
}

/// What cut one run short.
#[derive(Debug)]
pub struct Mishap {
    /// On one line.
    pub summary: String,
    /// The last of what the agent printed, and its traceback. May be empty.
    pub detail: String,
    /// False if the agent worked and was stopped by a guard of the loop.
    pub(crate) is_agent_error: bool,
}

/// Why an agent gave no answer.
pub(crate) enum Stop {
    /// It costs this run.
    Run(Mishap),
    /// No run could succeed.
    Sweep(Error),
}

impl Stop {
    pub(crate) fn agent_error(summary: impl ToString, detail: String) -> Self {
        Self::Run(Mishap { summary: summary.to_string(), detail, is_agent_error: true })
    }

    pub(crate) fn because(summary: impl ToString) -> Self {
        Self::agent_error(summary, String::new())
    }

    fn guard(summary: String) -> Self {
        Self::Run(Mishap { summary, detail: String::new(), is_agent_error: false })
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Sweep(error)
    }
}

/// Drives one episode, by alias or where embedded by real id, and stores the run.
pub async fn run_episode(
    client: &Client,
    driver: &Driver,
    episode: &str,
    label: &str,
    timeout: Duration,
) -> Result<Driven, Error> {
    let manifest = client.manifest(episode).await?;
    let mut agent = driver.agent(client, timeout)?;
    agent.ready().await?;
    if let Some(why) = agent.cannot_serve(&manifest.episode_id, manifest.tier) {
        return Err(Error::new(format!("this Tier {} episode was not run: {why}", manifest.tier)));
    }
    let driven = drive(client, &mut *agent, &manifest, label, timeout).await;
    agent.stop().await;
    driven
}

/// Has the agent answer the connection test.
pub async fn verify(
    client: &Client,
    driver: &Driver,
    timeout: Duration,
) -> Result<AgentView, Error> {
    let manifest = client.connection_test().await?;
    let mut agent = driver.agent(client, timeout)?;
    agent.ready().await?;
    if agent.cannot_serve(&manifest.episode_id, manifest.tier).is_some() {
        // The test is of Tier A. That this agent starts is all that can be checked here.
        agent.stop().await;
        agent = Driver::Stub.agent(client, timeout)?;
    }
    let mut rounds = Rounds::new(client, &manifest, timeout);
    let mishap = rounds.play(&mut *agent).await?;
    agent.stop().await;
    match mishap {
        None => client.verify(&rounds.record.to_json()).await,
        Some(Mishap { summary, detail, .. }) => {
            Err(Error::new(format!("the connection test failed: {summary}")).with_detail(detail))
        }
    }
}

/// Whatever the agent did before a mishap is still submitted, and graded.
pub(crate) async fn drive(
    client: &Client,
    agent: &mut dyn Agent,
    manifest: &Manifest,
    label: &str,
    timeout: Duration,
) -> Result<Driven, Error> {
    let mut rounds = Rounds::new(client, manifest, timeout);
    let mishap = rounds.play(agent).await?;
    let mut body = rounds.record.to_json();
    body["label"] = label.into();
    let agent_error = mishap.as_ref().map(|it| it.summary.clone());
    body["agent_error"] = agent_error.clone().into();
    let transcript = Transcript { agent_error, ..rounds.transcript() };
    let shown = manifest.episode.clone();
    Ok(Driven { run: client.submit(&body).await?, mishap, shown, transcript })
}
