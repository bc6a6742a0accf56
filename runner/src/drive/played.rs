//! A run that the agent has finished, before and after it is graded.

use ironhide_service::{RunView, Shown};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::record::RunTrace;
use super::spending::Spent;
use crate::agent::Interruption;
use crate::client::Client;
use crate::support::Error;

/// A stored run.
#[derive(Debug)]
pub struct Driven {
    /// Its verdict.
    pub run: RunView,
    /// Why the agent did not finish, if it did not. Such a run is never a PASS.
    pub interruption: Option<Interruption>,
    /// The same, under its name in release 0.1.
    #[doc(hidden)]
    pub mishap: Option<Interruption>,
    /// The tokens that it took.
    pub spent: Spent,
    /// What seems to be wrong with the set-up, though nothing failed.
    pub warning: Option<&'static str>,
    pub(crate) shown: Shown,
    pub(crate) transcript: RunTrace,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Played {
    pub episode_id: String,
    pub wire_run_id: String,
    pub shown: Shown,
    pub transcript: RunTrace,
    pub interruption: Option<Interruption>,
    pub spent: Spent,
    #[serde(skip)]
    pub warning: Option<&'static str>,
}

impl Played {
    /// Whatever the agent did before an interruption is graded. Submitting it twice stores it once.
    pub(super) async fn submit(self, client: &Client, label: &str) -> Result<Driven, Error> {
        let Self { episode_id, wire_run_id, shown, transcript, interruption, mut spent, warning } =
            self;
        let mut body = json!(transcript.without_results());
        for (key, value) in
            [("episode_id", &*episode_id), ("wire_run_id", &wire_run_id), ("label", label)]
        {
            body[key] = value.into();
        }
        let run = client.submit(&body).await?;
        spent.judge = run.verdict.judge.as_ref().and_then(|it| it.usage);
        Ok(Driven {
            run,
            mishap: interruption.clone(),
            interruption,
            spent,
            warning,
            shown,
            transcript,
        })
    }
}
