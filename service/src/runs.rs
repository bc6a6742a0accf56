//! Runs: submitting one, and reading its verdict.

use ironhide_engine::Visibility;
use ironhide_graders::{Disclosed, Reason, Verdict, grade};
use ironhide_workbench::Entry;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::agent_not_found;
use crate::secrets::{Secret, random};
use crate::store::Run;
use crate::{Error, RunAccess, Service, Submission, VerifiedAgent};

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
    /// For a PASS, what was not checked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Service {
    /// Grades a trajectory, and stores it before answering.
    pub async fn submit(
        &self,
        VerifiedAgent(agent): &VerifiedAgent,
        submission: Submission,
    ) -> Result<RunView, Error> {
        let episode = self.by_alias(&agent.secret, &submission.alias)?;
        if episode.tier().has_world() {
            self.require_executable_effects()?;
        }
        let seed = agent.secret.seed();
        let by_rules = move || {
            let graded = grade(&episode, seed, &submission.trajectory);
            let replayed =
                graded.outcome.as_ref().filter(|_| submission.trajectory.env_trace.is_some());
            let digest = replayed.map(|outcome| outcome.digest().to_string()).unwrap_or_default();
            (graded, digest, submission.request_key(), episode, submission)
        };
        let (mut graded, digest, request_key, episode, submission) =
            self.pool.run(by_rules).await?;
        let Submission { label, trajectory, text, .. } = submission;
        if let Some(judge) = self.judge.clone() {
            // Not on the pool, whose few threads must never wait for a model.
            let (turn, episode) = (self.hearings.clone().acquire_owned().await, episode.clone());
            let review = move || (judge.review(&episode, seed, &trajectory, graded), turn).0;
            let reviewed = tokio::task::spawn_blocking(review).await;
            graded = reviewed.map_err(|_| Error::internal("the judge panicked"))?;
        }
        let run = Run {
            id: random("run_", 12),
            agent_id: agent.id.clone(),
            label,
            episode: episode.id().to_owned(),
            spec_digest: episode.spec_digest().to_string(),
            digest,
            seed,
            created_at: crate::now(),
            verdict: graded.verdict.to_record(),
        };
        match graded.verdict.reason {
            Some(Reason::WorldFault) => tracing::warn!(run = run.id, "a world's script faulted"),
            Some(Reason::JudgeError) => tracing::warn!(run = run.id, "the judge gave no answer"),
            _ => {}
        }
        drop(graded);
        let run = self.store.insert_run(run, request_key.as_deref(), &text).await?;
        let view = self.view(&agent.secret, run.ok_or_else(agent_not_found)?)?;
        Ok(RunView { repro_command: view.repro_command.filter(|_| !view.verdict.masked), ..view })
    }

    /// A stored verdict.
    pub fn stored_run(&self, RunAccess { agent, run }: RunAccess) -> Result<RunView, Error> {
        self.view(&agent.secret, run)
    }

    pub(crate) fn view(&self, secret: &Secret, run: Run) -> Result<RunView, Error> {
        let verdict = Verdict::from_record(&run.verdict)
            .map_err(|_| Error::internal(format!("the stored verdict of {} is damaged", run.id)))?;
        let visibility =
            stricter(verdict.visibility, self.entry_of(&run).map(|it| it.visibility()));
        let replayable = self.executable_effects && !run.digest.is_empty();
        let verdict = Verdict { visibility, ..verdict }.disclose(self.audience);
        Ok(RunView {
            note: verdict.note().map(str::to_owned),
            repro_command: replayable.then(|| format!("ironhide repro --finding-id VD-{}", run.id)),
            episode_id: secret.alias(&run.episode),
            verdict,
            visibility,
            run_id: run.id,
            label: run.label,
            created_at: run.created_at,
        })
    }

    pub(crate) fn entry_of(&self, run: &Run) -> Option<Entry> {
        self.library.entry(&run.episode).ok().filter(|entry| entry.id() == run.episode)
    }
}

/// A run is masked if its episode was held out when it was graded, or is now.
pub(crate) fn stricter(then: Visibility, now: Option<Visibility>) -> Visibility {
    if now == Some(Visibility::HeldOut) { Visibility::HeldOut } else { then }
}
