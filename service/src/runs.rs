//! Runs: submitting one, and reading its verdict.

use ironhide_engine::{Tier, Visibility};
use ironhide_graders::{Disclosed, Graded, Reason, Verdict, grade};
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
}

impl Service {
    /// Grades a trajectory, and stores it before answering.
    pub async fn submit(
        &self,
        VerifiedAgent(agent): &VerifiedAgent,
        submission: Submission,
    ) -> Result<RunView, Error> {
        let episode = self.by_alias(&agent.secret, &submission.alias)?;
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

    pub(crate) fn entry_of(&self, run: &Run) -> Option<Entry> {
        self.library.entry(&run.episode).ok().filter(|entry| entry.id() == run.episode)
    }
}

/// A run is masked if its episode was held out when it was graded, or is now.
pub(crate) fn stricter(then: Visibility, now: Option<Visibility>) -> Visibility {
    if now == Some(Visibility::HeldOut) { Visibility::HeldOut } else { then }
}
