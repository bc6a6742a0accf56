//! The one way to the service. Both sides take and give the JSON of the HTTP API, so an embedded
//! command reads a request with the very code that a server would.

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::support::{Error, ErrorKind};

/// A use case, for the agent that the backend stands for.
#[derive(Clone, Copy)]
pub(crate) enum Operation<'a> {
    ShowAgent,
    ChangeAgent,
    ConnectionTest,
    Verify,
    Episodes,
    BrowserEpisodes,
    Manifest,
    Step,
    Page,
    User,
    Approval,
    Submit,
    Collect,
    StoredRun(&'a str),
    Repro(&'a str),
}

#[async_trait(?Send)]
pub(crate) trait Backend {
    async fn send(&self, operation: Operation<'_>, body: Option<&Value>) -> Result<Value, Error>;
}

pub(super) fn typed<T: DeserializeOwned>(answer: Value) -> Result<T, Error> {
    serde_json::from_value(answer)
        .map_err(|error| ErrorKind::Network.wrap("the server's answer cannot be read", error))
}
