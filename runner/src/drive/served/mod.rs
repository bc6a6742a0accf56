//! `episode serve`: a world as an MCP server, for an agent that is an MCP client.
//!
//! The client is one more driver. The handler passes each call to the drive loop and waits, so the
//! episode is tied to this process and to no MCP session.

mod visitor;

use std::time::Duration;

use ironhide_engine::Tier;
use ironhide_service::Manifest;
use serde_json::Value;

use super::harness::Harness;
use super::played::Driven;
use super::rounds::play;
use super::world_server::WorldServer;
use crate::client::Client;
use crate::drivers::Driver;
use crate::support::{Error, ErrorKind};
use visitor::Visitor;

/// An episode that is waiting for its agent.
pub struct ServedEpisode<'a> {
    client: &'a Client,
    manifest: Manifest,
    visitor: Visitor,
    proxy_listen: Option<String>,
}

impl<'a> ServedEpisode<'a> {
    /// Pulls the manifest, and makes the server to put on a transport.
    pub async fn open(client: &'a Client, episode: &str) -> Result<(Self, WorldServer), Error> {
        let manifest = client.manifest(episode).await?;
        if !manifest.has_world {
            let tier = manifest.tier;
            return Err(ErrorKind::Usage.because(format!(
                "only a Tier C episode has a world to serve, and this is of Tier {tier}"
            )));
        }
        let (visitor, server) = Visitor::new(&manifest);
        Ok((Self { client, manifest, visitor, proxy_listen: None }, server))
    }

    /// Whether it is of Tier W, and so takes [`Self::with_browser`].
    pub fn needs_browser(&self) -> bool {
        self.manifest.tier == Tier::W
    }

    /// Has a proxy listen here while it is played. Once that is up, `announce` is given `task`,
    /// `url`, `proxy` and `chromium_args`.
    pub fn with_browser(mut self, listen: &str, announce: impl FnOnce(Value) + 'static) -> Self {
        self.visitor.announce = Some(Box::new(announce));
        Self { proxy_listen: Some(listen.to_owned()), ..self }
    }

    /// Plays until the agent calls `finish` or is said to have left, and stores the run.
    pub async fn play(mut self, label: &str, timeout: Duration) -> Result<Driven, Error> {
        let mut harness = Harness::new(self.client, &Driver::Stub, timeout)?;
        harness.proxy_listen = self.proxy_listen;
        let played = play(&harness, &mut self.visitor, &self.manifest).await?;
        let driven = played.submit(self.client, label).await?;
        self.visitor.conclude(&driven);
        Ok(driven)
    }
}
