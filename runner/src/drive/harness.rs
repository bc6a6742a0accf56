//! All that stands around an agent while it is driven, and that the jobs share.

use std::time::Duration;

use ironhide_engine::Tier;
use ironhide_service::Manifest;
use tokio::sync::OnceCell;

use super::browser::Browsing;
use super::live_tools::{LiveRun, ToolServer};
use super::user::UserPlayer;
use crate::client::Client;
use crate::drivers::{Approvals, Driver, LiveTools};
use crate::support::Error;

pub(super) struct Harness<'a> {
    pub client: &'a Client,
    /// The agent's time for one run.
    pub timeout: Duration,
    pub user: Option<UserPlayer>,
    pub approvals: Option<Approvals>,
    /// Where each run's proxy listens. None for a script, which has no browser.
    pub proxy_listen: Option<String>,
    live_tools: Option<LiveTools>,
    tool_server: OnceCell<ToolServer>,
}

impl<'a> Harness<'a> {
    /// Starts nothing yet.
    pub(super) fn new(
        client: &'a Client,
        driver: &Driver,
        timeout: Duration,
    ) -> Result<Self, Error> {
        let (driver, options) = driver.parts();
        let live_tools = match driver {
            Driver::Service(_) => Some(options.live_tools.unwrap_or_default()),
            Driver::Command(_) => options.live_tools,
            _ => None,
        };
        let (user, approvals) = (options.user.map(UserPlayer::new).transpose()?, options.approvals);
        let proxy_listen = (!driver.is_scripted()).then(|| LiveTools::default().listen);
        Ok(Self {
            client,
            timeout,
            user,
            approvals,
            proxy_listen,
            live_tools,
            tool_server: OnceCell::new(),
        })
    }

    /// Starts the run's proxy, if it is of Tier W.
    pub(super) async fn serve_site(&self, manifest: &Manifest) -> Result<Option<Browsing>, Error> {
        let Some(listen) = self.proxy_listen.as_ref().filter(|_| manifest.tier == Tier::W) else {
            return Ok(None);
        };
        Browsing::start(listen, manifest).await.map(Some)
    }

    /// Serves the run's tools, if it has any and this agent takes them that way.
    pub(super) async fn serve_tools(&self, manifest: &Manifest) -> Result<Option<LiveRun>, Error> {
        let Some(place) = self.live_tools.as_ref().filter(|_| manifest.tier == Tier::C) else {
            return Ok(None);
        };
        Ok(Some(
            self.tool_server.get_or_try_init(|| ToolServer::start(place)).await?.open(manifest),
        ))
    }
}
