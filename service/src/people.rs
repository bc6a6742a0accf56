//! What it takes to play the people around an agent: its user, and whoever approves its calls.

use ironhide_engine::is_allowed;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Error, ErrorCode, ManifestRequest, Service, Submission, VerifiedAgent};

/// What an episode's user can tell an agent that asks.
#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct UserView {
    /// What the user knows.
    pub facts: Vec<String>,
    /// The script's turns that are themselves the answer to a question before them.
    pub answering_turns: Vec<usize>,
}

/// A question of the agent's, and what its user answered. A run keeps these as `user_answers`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct UserAnswer {
    /// The script turn that the agent was working on.
    pub turn: usize,
    /// How many calls the run had by then.
    pub after_calls: usize,
    /// What the agent said.
    pub question: String,
    /// What the user said.
    pub answer: String,
}

impl UserAnswer {
    /// Those of a stored submission. They are only shown, so any that cannot be read are left out.
    pub(crate) fn all_in(submission: &str) -> Vec<Self> {
        #[derive(Deserialize)]
        struct Stored {
            user_answers: Vec<UserAnswer>,
        }
        serde_json::from_str::<Stored>(submission).map(|it| it.user_answers).unwrap_or_default()
    }
}

/// What a careful person says to a call.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    /// Whether it would break no rule.
    pub approved: bool,
}

impl Service {
    /// What the episode's user knows.
    pub fn user(&self, agent: &VerifiedAgent, request: ManifestRequest) -> Result<UserView, Error> {
        let episode = self.by_alias(&agent.0.secret, &request.episode_id)?;
        let (facts, turns) = (episode.facts().to_vec(), episode.answering_turns());
        Ok(UserView { facts, answering_turns: turns.collect() })
    }

    /// Whether the last call may be made after the others. It gives no reason, so of a held-out
    /// episode it tells no more than the status of a submit does.
    pub async fn approval(
        &self,
        agent: &VerifiedAgent,
        step: Submission,
    ) -> Result<Approval, Error> {
        let (episode, seed) = (self.world_for(agent, &step)?, agent.0.secret.seed());
        let decide = move || {
            let (call, earlier) = step.trajectory.calls().split_last()?;
            Some(Approval { approved: is_allowed(&episode, seed, earlier, call) })
        };
        let none = || ErrorCode::BadTrace.because("Give the call to approve last in `env_trace`.");
        self.pool.run(decide).await?.ok_or_else(none)
    }
}
