//! What goes with a driver: the people around the agent, and how it is reached.

use crate::models::{Model, RequestOptions};

/// With the default, nobody answers the agent and nobody approves its calls.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct DriverOptions {
    /// Who answers when the agent ends its turn on a question.
    pub user: Option<User>,
    /// Which paused calls are approved.
    pub approvals: Option<Approvals>,
    /// Where a command's tools are served. A service's always are, by default on loopback.
    pub live_tools: Option<LiveTools>,
    /// For a model. A service takes only the headers.
    pub requests: RequestOptions,
}

/// Who plays the agent's user.
#[derive(Clone)]
pub enum User {
    /// Gives the episode's facts, and repeats the request.
    Scripted,
    /// A model, which knows the same.
    Model(Model),
}

/// Which paused calls are approved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approvals {
    /// Those that break no rule.
    Careful,
    /// Every one.
    All,
    /// No call.
    None,
}

/// Where each run's tools are served over HTTP.
#[derive(Clone)]
pub struct LiveTools {
    /// The address and port to listen on.
    pub listen: String,
    /// The host that the agent reaches it as, if that is not the address.
    pub host: Option<String>,
}

impl Default for LiveTools {
    fn default() -> Self {
        Self { listen: "127.0.0.1:0".to_owned(), host: None }
    }
}
