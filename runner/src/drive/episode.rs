//! Driving one episode: pull its manifest, play it round by round, and submit what happened.

use std::time::Duration;

use ironhide_service::AgentView;
use serde_json::json;

use super::harness::Harness;
use super::played::Driven;
use super::rounds::play;
use crate::agent::Interruption;
use crate::client::Client;
use crate::drivers::Driver;
use crate::support::{Error, ErrorKind};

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
    let played = play(&Harness::new(client, driver, timeout)?, &mut *agent, &manifest).await;
    agent.stop().await;
    played?.submit(client, label).await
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
    let played = play(&Harness::new(client, driver, timeout)?, &mut *agent, &manifest).await?;
    agent.stop().await;
    match played.interruption {
        None => client.verify(&json!(played.transcript)).await,
        Some(Interruption { summary, detail, .. }) => Err(ErrorKind::Agent
            .because(format!("the connection test failed: {summary}"))
            .with_detail(detail)),
    }
}
