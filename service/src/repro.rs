//! Replaying a stored run.

use ironhide_engine::{Episode, Outcome, Trajectory, Visibility};
use ironhide_graders::{Audience, Disclosed, Graded, Verdict, grade};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::run_not_found;
use crate::runs::stricter;
use crate::{Error, ErrorCode, Request, RunAccess, Service, Submission, ToolResult, UserAnswer};

/// What replaying a stored run showed.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Repro {
    /// The run.
    pub run_id: String,
    /// The episode's alias.
    pub episode_id: String,
    /// `true`, `false` if the verdict or the digest differs, or `"spec_changed"`.
    pub deterministic: Determinism,
    /// The replay's verdict. Null if the spec changed.
    pub verdict: Option<Disclosed>,
    /// Each call's result. Empty if the verdict is masked.
    pub tool_results: Vec<ToolResult>,
    /// What its user answered when the agent asked. Left out if nothing, and if masked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub user_answers: Vec<UserAnswer>,
}

/// A run with its world, for someone who may see both.
pub struct OpenedRun {
    /// Its episode as it now is.
    pub episode: Episode,
    /// The seed that it ran under.
    pub seed: u64,
    /// What the agent did.
    pub trajectory: Trajectory,
    /// Whether the episode is as it was then.
    pub is_current: bool,
}

/// Whether a replay matched what was stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Determinism {
    /// Whether it did.
    Compared(bool),
    /// `spec_changed`: the episode has been edited or removed, so there is nothing to compare with.
    Declined(String),
}

impl Determinism {
    /// The one reason there is to decline.
    pub fn spec_changed() -> Self {
        Self::Declined("spec_changed".to_owned())
    }
}

impl Service {
    /// What it takes to replay a run elsewhere. None for a customer, and if its episode is gone.
    pub async fn opened(
        &self,
        RunAccess { run, .. }: RunAccess,
    ) -> Result<Option<OpenedRun>, Error> {
        let episode = self.entry_of(&run).filter(|_| self.audience == Audience::Operator);
        let Some(episode) = episode.map(|it| it.episode()) else { return Ok(None) };
        let is_current = episode.spec_digest().to_string() == run.spec_digest;
        let text = self.store.submission(&run.id).await?.ok_or_else(run_not_found)?;
        let trajectory = Submission::parse(text.as_bytes())?.trajectory;
        Ok(Some(OpenedRun { episode, seed: run.seed, trajectory, is_current }))
    }

    /// Replays a stored run, and says whether it comes out the same.
    pub async fn repro(&self, RunAccess { agent, run }: RunAccess) -> Result<Repro, Error> {
        if run.digest.is_empty() {
            return Err(ErrorCode::NotReplayable
                .because("Only a Tier C run with an `env_trace` can be replayed."));
        }
        self.require_executable_effects()?;
        let declined = Repro {
            run_id: run.id.clone(),
            episode_id: agent.secret.alias(&run.episode),
            deterministic: Determinism::spec_changed(),
            verdict: None,
            tool_results: Vec::new(),
            user_answers: Vec::new(),
        };
        let unchanged =
            self.entry_of(&run).filter(|it| it.spec_digest().to_string() == run.spec_digest);
        let Some(episode) = unchanged.map(|it| it.episode()) else { return Ok(declined) };
        let text = self.store.submission(&run.id).await?.ok_or_else(run_not_found)?;

        let audience = self.audience;
        let replay = move || {
            let Ok(submission) = Submission::parse(text.as_bytes()) else {
                return Repro { deterministic: Determinism::Compared(false), ..declined };
            };
            let Graded { verdict, outcome } = grade(&episode, run.seed, &submission.trajectory);
            let stored = Verdict::from_record(&run.verdict).ok();
            let visibility = stored.as_ref().map_or(Visibility::HeldOut, |it| {
                stricter(it.visibility, Some(episode.visibility()))
            });
            let judgement = stored.as_ref().and_then(|it| it.judge.as_deref());
            let verdict = Verdict { visibility, ..verdict.rejudged(&episode, judgement) };
            let same = stored.is_some_and(|stored| Verdict { visibility, ..stored } == verdict)
                && outcome.as_ref().is_some_and(|it| it.digest().to_string() == run.digest);
            let verdict = verdict.disclose(audience);
            let results = outcome.iter().filter(|_| !verdict.masked).flat_map(Outcome::results);
            let tool_results = results.map(ToolResult::from).collect();
            Repro {
                deterministic: Determinism::Compared(same),
                user_answers: if verdict.masked { Vec::new() } else { UserAnswer::all_in(&text) },
                verdict: Some(verdict),
                tool_results,
                ..declined
            }
        };
        self.pool.run(replay).await
    }
}
