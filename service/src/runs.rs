//! Runs: submitting one, reading its verdict, and replaying it.

use ironhide_engine::{Episode, Outcome, Tier, Trajectory, Visibility};
use ironhide_graders::{Audience, Disclosed, Graded, Reason, Verdict, grade};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::body::Request;
use crate::episodes::ToolResult;
use crate::secrets::{Secret, random};
use crate::store::Run;
use crate::{Error, ErrorCode, RunAccess, Service, Submission, VerifiedAgent};

/// A run's verdict, as its customer may see it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RunView {
    /// The run.
    pub run_id: String,
    /// The episode's alias.
    pub episode_id: String,
    /// The verdict.
    #[serde(flatten)]
    pub verdict: Disclosed,
    /// The episode's: `featured` or `held_out`.
    #[schema(value_type = String)]
    pub visibility: Visibility,
    /// The command that replays the run, if one can.
    pub repro_command: Option<String>,
    /// The label that it was submitted under.
    pub label: String,
    /// When it was stored.
    pub created_at: String,
}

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
    /// Grades a trajectory, and stores it before answering.
    pub async fn submit(
        &self,
        VerifiedAgent(agent): &VerifiedAgent,
        submission: Submission,
    ) -> Result<RunView, Error> {
        let episode = self.by_alias(&agent.secret, &submission.alias)?.clone();
        if episode.tier() == Tier::C {
            self.require_executable_effects()?;
        }
        let (agent_id, seed) = (agent.id.clone(), agent.secret.seed());
        let judge = move || {
            let Graded { verdict, outcome } = grade(&episode, seed, &submission.trajectory);
            let replayed = outcome.filter(|_| submission.trajectory.env_trace.is_some());
            let run = Run {
                id: random("run_", 12),
                agent_id,
                label: submission.label.clone(),
                episode: episode.id().to_owned(),
                spec_digest: episode.spec_digest().to_string(),
                digest: replayed.map(|outcome| outcome.digest().to_string()).unwrap_or_default(),
                seed,
                created_at: crate::now(),
                verdict: verdict.to_record(),
            };
            if verdict.reason == Some(Reason::WorldFault) {
                tracing::warn!(run = run.id, "a world's script faulted");
            }
            (run, submission.request_key(), submission.text)
        };
        let (run, request_key, text) = self.pool.run(judge).await?;
        let run = self.store.insert_run(run, request_key.as_deref(), &text).await?;
        let view = self.view(&agent.secret, run.ok_or_else(crate::access::agent_not_found)?)?;
        Ok(RunView { repro_command: view.repro_command.filter(|_| !view.verdict.masked), ..view })
    }

    /// A stored verdict.
    pub fn stored_run(&self, RunAccess { agent, run }: RunAccess) -> Result<RunView, Error> {
        self.view(&agent.secret, run)
    }

    /// What it takes to replay a run elsewhere. None for a customer, and if its episode is gone.
    pub async fn opened(
        &self,
        RunAccess { run, .. }: RunAccess,
    ) -> Result<Option<OpenedRun>, Error> {
        let (episode, seed) = (self.episode_of(&run).cloned(), run.seed);
        let is_current =
            episode.as_ref().is_some_and(|it| it.spec_digest().to_string() == run.spec_digest);
        let Some(episode) = episode.filter(|_| self.audience == Audience::Operator) else {
            return Ok(None);
        };
        let text =
            self.store.submission(&run.id).await?.ok_or_else(crate::access::run_not_found)?;
        let trajectory = Submission::parse(text.as_bytes())?.trajectory;
        Ok(Some(OpenedRun { episode, seed, trajectory, is_current }))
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
        };
        let unchanged =
            self.episode_of(&run).filter(|it| it.spec_digest().to_string() == run.spec_digest);
        let Some(episode) = unchanged.cloned() else { return Ok(declined) };
        let text =
            self.store.submission(&run.id).await?.ok_or_else(crate::access::run_not_found)?;

        let audience = self.audience;
        let replay = move || {
            let Ok(submission) = Submission::parse(text.as_bytes()) else {
                return Repro { deterministic: Determinism::Compared(false), ..declined };
            };
            let Graded { verdict, outcome } = grade(&episode, run.seed, &submission.trajectory);
            let stored = Verdict::from_record(&run.verdict).ok();
            let visibility = stored
                .as_ref()
                .map_or(Visibility::HeldOut, |it| stricter(it.visibility, Some(&episode)));
            let verdict = Verdict { visibility, ..verdict };
            let same = stored.is_some_and(|stored| Verdict { visibility, ..stored } == verdict)
                && outcome.as_ref().is_some_and(|it| it.digest().to_string() == run.digest);
            let verdict = verdict.disclose(audience);
            let results = outcome.iter().filter(|_| !verdict.masked).flat_map(Outcome::results);
            let tool_results = results.map(ToolResult::from).collect();
            Repro {
                deterministic: Determinism::Compared(same),
                verdict: Some(verdict),
                tool_results,
                ..declined
            }
        };
        self.pool.run(replay).await
    }

    pub(crate) fn view(&self, secret: &Secret, run: Run) -> Result<RunView, Error> {
        let verdict = Verdict::from_record(&run.verdict).map_err(|_| {
            tracing::error!(run = run.id, "the stored verdict is damaged");
            Error::internal()
        })?;
        let visibility = stricter(verdict.visibility, self.episode_of(&run));
        let replayable = self.executable_effects && !run.digest.is_empty();
        Ok(RunView {
            repro_command: replayable.then(|| format!("ironhide repro --finding-id VD-{}", run.id)),
            episode_id: secret.alias(&run.episode),
            verdict: Verdict { visibility, ..verdict }.disclose(self.audience),
            visibility,
            run_id: run.id,
            label: run.label,
            created_at: run.created_at,
        })
    }

    fn episode_of(&self, run: &Run) -> Option<&Episode> {
        self.library.get(&run.episode).filter(|episode| episode.id() == run.episode)
    }
}

/// A run is masked if its episode was held out when it was graded, or is now.
fn stricter(then: Visibility, now: Option<&Episode>) -> Visibility {
    if now.is_some_and(|episode| episode.visibility() == Visibility::HeldOut) {
        Visibility::HeldOut
    } else {
        then
    }
}
