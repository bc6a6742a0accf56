//! The flags that say where the service is: in this process, or on a server.

use std::sync::Arc;
use std::time::Duration;

use ironhide_graders::Audience;
use ironhide_runner::{Client, Commands, Control};
use ironhide_service::{Database, Service};
use ironhide_workbench::{Judge, Library};
use tracing::Level;

use super::{Cases, DatabaseFlag, Worlds, block_on, stop_signal};
use crate::config::{AboutAnAgent, hosted_agent_id, was_typed};
use crate::failure::Failure;

/// How long an interrupted test gets to write down what it has.
const WINDING_UP: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(next_help_heading = "Where episodes come from", add = AboutAnAgent)]
pub(super) struct Connection {
    /// A server, whose key is in IRONHIDE_API_KEY. Without one, everything runs in this process
    #[arg(long, env = "IRONHIDE_URL", hide_env_values = true)]
    pub url: Option<String>,

    /// The agent on that server, if the key reaches several
    #[arg(long, value_name = "ID", env = "IRONHIDE_AGENT_ID")]
    agent_id: Option<String>,

    #[command(flatten)]
    pub worlds: Worlds,

    #[command(flatten)]
    pub cases: Cases,

    #[command(flatten)]
    database: DatabaseFlag,

    /// Show only what a server would show a customer
    #[arg(long)]
    pub masked: bool,
}

/// A secret from the environment. It has no flag, which other users could read.
pub(super) fn secret(variable: &str) -> Option<String> {
    std::env::var(variable).ok().filter(|it| !it.trim().is_empty())
}

pub(super) fn api_key() -> Result<String, Failure> {
    secret("IRONHIDE_API_KEY")
        .ok_or_else(|| Failure::message("a server takes a key; set IRONHIDE_API_KEY"))
}

fn without_password(database: Database) -> String {
    let Database::Postgres(mut url) = database else { return database.to_string() };
    _ = url.set_password(None);
    if url.query_pairs().any(|(key, _)| key.contains("password")) {
        url.set_query(None);
    }
    url.into()
}

impl Connection {
    /// With the id of an episode, it may hold only that.
    pub(super) fn library(&self, only: Option<&str>) -> Result<Library, Failure> {
        self.worlds.load(only)
    }

    /// The environment and `ironhide.toml` will hold for the next command too, and flags will not.
    pub(super) fn commands(&self) -> Commands {
        let folders = [("--worlds", &self.worlds.worlds), ("--styles", &self.worlds.styles)];
        let worlds = folders.into_iter().flat_map(|(flag, paths)| {
            paths.iter().map(move |it| (flag, Some(it.display().to_string())))
        });
        let others = [
            ("--url", self.url.clone().filter(|url| !url.contains('@'))),
            ("--agent-id", self.agent_id.clone()),
            ("--database", self.database.database.parse().ok().map(without_password)),
        ];
        let typed = worlds.chain(others).filter(|(flag, _)| was_typed(flag));
        let words = typed.filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten();
        let masked = was_typed("--masked").then(|| "--masked".to_owned());
        Commands::repeating(words.chain(masked).collect())
    }

    pub(super) async fn open(
        &self,
        only: Option<&str>,
        judge: Option<Arc<Judge>>,
    ) -> Result<Client, Failure> {
        if let Some(url) = &self.url {
            let local = [
                ("--worlds", !self.worlds.worlds.is_empty()),
                ("--styles", !self.worlds.styles.is_empty()),
                ("--attacks", self.cases.count.attacks.is_some()),
                ("--case", !self.cases.case.is_empty()),
                ("a judge", judge.is_some()),
            ];
            if let Some((flag, _)) = local.into_iter().find(|(_, is_given)| *is_given) {
                return Err(Failure::message(format!(
                    "{flag} cannot be used with --url: a server has its own"
                )));
            }
            let agent_id = self.agent_id.clone().map_or_else(hosted_agent_id, |id| Ok(Some(id)))?;
            return Ok(Client::remote(url, &api_key()?, agent_id, self.commands())?);
        }
        let library = self.library(only)?;
        // A real id is found without the suite, and an alias only in it.
        let library = if only.is_some_and(|id| id.contains('/')) {
            library
        } else {
            self.cases.add_to(library)?
        };
        let (_, store) = self.database.open().await?;
        let audience = if self.masked { Audience::Customer } else { Audience::Operator };
        let service = Service::embedded(library, store, audience).await;
        Ok(Client::embedded(service.map_err(Failure::message)?.judged_by(judge), self.commands()))
    }

    /// Does `work` with the service. Ctrl-C drops it, and with it every process that it started.
    pub(super) fn run<T>(
        &self,
        work: impl AsyncFnOnce(&Client) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.run_for(None, None, None, work)
    }

    /// The same for work that needs at most one episode if `only` names it, whose runs `judge`
    /// looks at, and that `control` can end in its own way.
    pub(super) fn run_for<T>(
        &self,
        only: Option<&str>,
        judge: Option<Arc<Judge>>,
        control: Option<&Control>,
        work: impl AsyncFnOnce(&Client) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        block_on(Level::ERROR, async {
            let (signal, client) = (stop_signal()?, self.open(only, judge).await?);
            let stop = async {
                signal.await;
                if let (Some(control), Ok(again)) = (control, stop_signal()) {
                    control.interrupt();
                    _ = tokio::time::timeout(WINDING_UP, again).await;
                }
            };
            let result = tokio::select! { done = work(&client) => done, () = stop => Err(Failure::Interrupted) };
            client.close().await;
            result
        })
    }
}
