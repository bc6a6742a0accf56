//! The drivers: each way to reach an agent, behind one trait.

mod command;
mod mcp;
mod model;
mod options;
mod output;
mod process;
mod python;
mod scripted;
mod service;

use std::time::Duration;

pub use options::{Approvals, DriverOptions, LiveTools, User};
pub(crate) use process::{Conversation, command_from};
pub use python::Python;

use crate::agent::Agent;
use crate::client::Client;
use crate::models::Model;
use crate::support::Error;

/// Importing a framework can take longer than a short `--timeout`.
const SHORTEST_START: Duration = Duration::from_secs(60);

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
    /// A Python callable that builds an agent around a browser.
    Browser(Python),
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
    /// A model, in a plain tool-calling loop.
    Model(Model),
    /// A service at this URL, which is posted each turn.
    Service(String),
    /// Another driver, with options. See [`Driver::with`].
    With(Box<(Driver, DriverOptions)>),
}

impl Driver {
    /// The same with these options. They mean nothing to a script, which stays as it is.
    pub fn with(self, options: DriverOptions) -> Self {
        match self {
            Self::With(inner) => inner.0.with(options),
            _ if self.is_scripted() => self,
            _ => Self::With(Box::new((self, options))),
        }
    }

    /// The driver itself, and its options.
    pub(crate) fn parts(&self) -> (&Self, DriverOptions) {
        match self {
            Self::With(inner) => (inner.0.parts().0, inner.1.clone()),
            _ => (self, DriverOptions::default()),
        }
    }

    /// What is driven, for people. It leaves out URLs and commands, which may hold secrets.
    pub fn describe(&self) -> String {
        match self {
            Self::Stub => "the stub".to_owned(),
            Self::Reference(name) => format!("scripted references ({name})"),
            Self::Adapter(python) | Self::Factory(python) | Self::Browser(python) => {
                python.target.clone()
            }
            Self::Mcp { .. } => "an MCP agent".to_owned(),
            Self::Command(_) => "a command".to_owned(),
            Self::Model(model) => format!("the model {}", model.name),
            Self::Service(_) => "a service".to_owned(),
            Self::With(inner) => inner.0.describe(),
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
        let (patience, (driver, options)) = (timeout.max(SHORTEST_START), self.parts());
        Ok(match driver {
            Self::With(_) => unreachable!("`parts` takes those off"),
            Self::Stub => Box::new(scripted::Stub),
            Self::Reference(name) => Box::new(scripted::References::new(client, name)?),
            Self::Adapter(python) => Box::new(python::Host::adapter(python, patience)),
            Self::Factory(python) => Box::new(python::Host::factory(python, patience, &options)),
            Self::Browser(python) => Box::new(python::Host::browser(python, patience)),
            Self::Mcp { target, tool, token } => {
                Box::new(mcp::McpAgent::new(target, tool.clone(), token.clone(), patience))
            }
            Self::Command(line) => Box::new(command::CommandAgent::new(line)),
            Self::Model(model) => Box::new(model::ModelAgent::new(model, options.requests)?),
            Self::Service(url) => {
                Box::new(service::ServiceAgent::new(url, &options.requests.headers)?)
            }
        })
    }
}
