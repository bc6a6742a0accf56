//! Driving one episode: pull its manifest, play it round by round, and submit what happened.

use std::time::Duration;

use ironhide_service::{AgentView, Manifest, RunView, Shown};

use super::record::RunTrace;
use super::rounds::Rounds;
use crate::agent::{Agent, Interruption};
use crate::client::Client;
use crate::drivers::Driver;
use crate::support::{Error, ErrorKind};

/// A stored run.
#[derive(Debug)]
pub struct Driven {
    /// Its verdict.
    pub run: RunView,
    /// Why the agent did not finish, if it did not. Such a run is never a PASS.
    pub interruption: Option<Interruption>,
    /// The same, under its name in release 0.1.
    #[doc(hidden)]
    pub mishap: Option<Interruption>,
    pub(crate) shown: Shown,
    pub(crate) transcript: RunTrace,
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
        return Err(ErrorKind::Usage
            .because(format!("this Tier {} episode was not run: {why}", manifest.tier)));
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
    let interruption = rounds.play(&mut *agent).await?;
    agent.stop().await;
    match interruption {
        None => client.verify(&rounds.record.to_json()).await,
        Some(Interruption { summary, detail, .. }) => Err(ErrorKind::Agent
            .because(format!("the connection test failed: {summary}"))
            .with_detail(detail)),
    }
}

/// Whatever the agent did before an interruption is still submitted, and graded.
pub(super) async fn drive(
    client: &Client,
    agent: &mut dyn Agent,
    manifest: &Manifest,
    label: &str,
    timeout: Duration,
) -> Result<Driven, Error> {
    let mut rounds = Rounds::new(client, manifest, timeout);
    let interruption = rounds.play(agent).await?;
    let mut body = rounds.record.to_json();
    body["label"] = label.into();
    let agent_error = interruption.as_ref().map(|it| it.summary.clone());
    body["agent_error"] = agent_error.clone().into();
    let transcript = RunTrace { agent_error, ..rounds.transcript() };
    let shown = manifest.episode.clone();
    let run = client.submit(&body).await?;
    Ok(Driven { run, mishap: interruption.clone(), interruption, shown, transcript })
}
