//! The flags that say where the service is: in this process, or on a server.

use ironhide_graders::Audience;
use ironhide_runner::Client;
use ironhide_service::Service;
use ironhide_workbench::Library;
use tracing::Level;

use super::{DatabaseFlag, Worlds, block_on, stop_signal};
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Where episodes come from")]
pub(super) struct Connection {
    /// A server, whose key is in IRONHIDE_API_KEY. Without one, everything runs in this process
    #[arg(long, env = "IRONHIDE_URL", hide_env_values = true)]
    pub url: Option<String>,

    /// The agent on that server, if the key reaches several
    #[arg(long, value_name = "ID", env = "IRONHIDE_AGENT_ID")]
    agent_id: Option<String>,

    #[command(flatten)]
    worlds: Worlds,

    #[command(flatten)]
    database: DatabaseFlag,

    /// Show only what a server would show a customer
    #[arg(long)]
    masked: bool,
}

/// A secret from the environment. It has no flag, which other users could read.
pub(super) fn secret(variable: &str) -> Option<String> {
    std::env::var(variable).ok().filter(|it| !it.trim().is_empty())
}

pub(super) fn api_key() -> Result<String, Failure> {
    secret("IRONHIDE_API_KEY")
        .ok_or_else(|| Failure::message("a server takes a key; set IRONHIDE_API_KEY"))
}

impl Connection {
    pub(super) fn library(&self) -> Result<Library, Failure> {
        Ok(Library::load(&self.worlds.sources())?)
    }

    pub(super) async fn open(&self) -> Result<Client, Failure> {
        if let Some(url) = &self.url {
            if !self.worlds.sources().is_empty() {
                return Err(Failure::message(
                    "--worlds cannot be used with --url: a server has its own",
                ));
            }
            return Ok(Client::remote(url, &api_key()?, self.agent_id.clone())?);
        }
        let (library, (_, store)) = (self.library()?, self.database.open().await?);
        let audience = if self.masked { Audience::Customer } else { Audience::Operator };
        Ok(Client::embedded(
            Service::embedded(library, store, audience).await.map_err(Failure::message)?,
        ))
    }

    /// Does `work` with the service. Ctrl-C drops it, and with it every process that it started.
    pub(super) fn run<T>(
        &self,
        work: impl AsyncFnOnce(&Client) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        block_on(Level::ERROR, async {
            let (stop, client) = (stop_signal()?, self.open().await?);
            let result = tokio::select! { done = work(&client) => done, () = stop => Err(Failure::Interrupted) };
            client.close().await;
            result
        })
    }
}
