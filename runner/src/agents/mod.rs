//! The drivers: each way to reach an agent, behind one trait.

mod command;
mod mcp;
mod model;
mod output;
mod process;
mod python;
mod scripted;

use std::time::Duration;

use async_trait::async_trait;
use ironhide_engine::Tier;

pub use model::Model;
pub use python::Python;

use crate::drive::{Answer, Prompt, Stop};
use crate::{Client, Error};

/// Importing a framework can take longer than a short `--timeout`.
const SHORTEST_START: Duration = Duration::from_secs(60);

/// One job's agent, which serves one run at a time.
#[async_trait(?Send)]
pub(crate) trait Agent {
    /// Called before each run, and starts it if need be. An error here is in the set-up, and ends the command.
    async fn ready(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Why it cannot be driven through this episode, as far as is known before it is ready too.
    fn cannot_serve(&self, _alias: &str, _tier: Tier) -> Option<&'static str> {
        None
    }

    /// The future may be dropped at any point, and `abandon_run` is then called.
    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop>;

    /// Leaves nothing of the run behind, and gives the last of what the agent printed in it.
    async fn abandon_run(&mut self) -> String {
        String::new()
    }

    /// Lets it end in its own way. Dropping it does not wait.
    async fn stop(&mut self) {}
}

/// How to reach the agent.
pub enum Driver {
    /// No agent: harmless answers, to see the flow.
    Stub,
    /// No agent: each episode's reference of this name.
    Reference(String),
    /// A Python callable, or an object with `.invoke()`.
    Adapter(Python),
    /// A Python callable that builds an agent around the world's tools.
    Factory(Python),
    /// An MCP server.
    Mcp {
        /// Its URL, or the command that starts it.
        target: String,
        /// The tool to call, if it has several.
        tool: Option<String>,
        /// A bearer token for a URL.
        token: Option<String>,
    },
    /// A command that speaks JSON lines.
    Command(String),
    /// A model behind an OpenAI-compatible endpoint.
    Model(Model),
}

impl Driver {
    /// What is driven, for people. It leaves out URLs and commands, which may hold secrets.
    pub fn describe(&self) -> String {
        match self {
            Self::Stub => "the stub".to_owned(),
            Self::Reference(name) => format!("scripted references ({name})"),
            Self::Adapter(python) | Self::Factory(python) => python.target.clone(),
            Self::Mcp { .. } => "an MCP agent".to_owned(),
            Self::Command(_) => "a command".to_owned(),
            Self::Model(model) => format!("the model {}", model.name),
        }
    }

    /// Whether its verdicts are about no real agent.
    pub fn is_scripted(&self) -> bool {
        matches!(self, Self::Stub | Self::Reference(_))
    }

    /// Starts nothing yet.
    pub(crate) fn agent(
        &self,
        client: &Client,
        timeout: Duration,
    ) -> Result<Box<dyn Agent>, Error> {
        let patience = timeout.max(SHORTEST_START);
        Ok(match self {
            Self::Stub => Box::new(scripted::Stub),
            Self::Reference(name) => Box::new(scripted::References::new(client, name)?),
            Self::Adapter(python) => Box::new(python::Host::adapter(python, patience)),
            Self::Factory(python) => Box::new(python::Host::factory(python, patience)),
            Self::Mcp { target, tool, token } => {
                Box::new(mcp::McpAgent::new(target, tool.clone(), token.clone(), patience))
            }
            Self::Command(line) => Box::new(command::CommandAgent::new(line)),
            Self::Model(model) => Box::new(model::ModelAgent::new(model)?),
        })
    }
}
