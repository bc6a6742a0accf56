//! The one way to the service. Both sides take and give the JSON of the HTTP API, so an embedded
//! command reads a request with the very code that a server would.

mod embedded;
mod remote;

use async_trait::async_trait;
use serde_json::Value;

pub(crate) use embedded::Embedded;
pub(crate) use remote::Remote;

use crate::Error;

/// A use case, for the agent that the backend stands for.
#[derive(Clone, Copy)]
pub(crate) enum Operation<'a> {
    ShowAgent,
    ChangeAgent,
    ConnectionTest,
    Verify,
    Episodes,
    Manifest,
    Step,
    Submit,
    Collect,
    StoredRun(&'a str),
    Repro(&'a str),
}

#[async_trait(?Send)]
pub(crate) trait Backend {
    async fn send(&self, operation: Operation<'_>, body: Option<&Value>) -> Result<Value, Error>;
}
