//! An agent as the drive loop sees it: what it is asked, what it answers, and why it may not.

mod answer;
mod chat;
mod prompt;
mod stages;
mod stop;

use async_trait::async_trait;
use ironhide_engine::Tier;

use crate::support::Error;
pub(crate) use answer::Answer;
pub(crate) use chat::{Message, wire_name};
pub(crate) use prompt::{Observed, Prompt};
pub(crate) use stages::{Stage, delivery, stages};
pub use stop::Interruption;
pub(crate) use stop::{Cause, Stop};

/// Why most drivers cannot serve Tier W.
pub(crate) const NO_BROWSER: &str = "this driver has no browser; see --browser-factory";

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

    /// Called before each answer, with a way to get the whole run so far as a trace.
    fn observe(&mut self, _trace: &dyn Fn() -> serde_json::Value) {}

    /// The future may be dropped at any point, and `abandon_run` is then called.
    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop>;

    /// Leaves nothing of the run behind, and gives the last of what the agent printed in it.
    async fn abandon_run(&mut self) -> String {
        String::new()
    }

    /// Lets it end in its own way. Dropping it does not wait.
    async fn stop(&mut self) {}
}
