//! Replaying every stored run against the worlds as they now are. Nothing is written.

use std::num::NonZeroUsize;

use ironhide_engine::limits::STACK_BYTES;
use ironhide_engine::{Episode, Severity};
use ironhide_graders::{Reason, Status, Verdict, grade};
use ironhide_workbench::{Judge, Library};
use rayon::prelude::*;
use serde::Serialize;

use crate::store::Run;
use crate::{Admin, Error, ErrorCode, Request, Submission};

/// Runs that are held at once, each with a submission of up to 4 MiB.
const PAGE: u32 = 128;

/// What regrading a database showed.
#[derive(Debug, Default, Serialize)]
pub struct Regraded {
    /// How many runs were replayed.
    pub replayed: u64,
    /// How many were not, because these worlds lack their episode.
    pub without_episode: u64,
    /// The ids of those whose stored form cannot be read.
    pub damaged: Vec<String>,
    /// By episode.
    pub changes: Vec<Change>,
}

/// A run whose verdict would be another.
#[derive(Debug, Serialize)]
pub struct Change {
    /// The run.
    pub run_id: String,
    /// Its agent.
    pub agent_id: String,
    /// Its episode's real id.
    pub episode: String,
    /// What is stored.
    pub before: Standing,
    /// What it would be now.
    pub after: Standing,
    /// And why.
    pub why: String,
}

/// What a gate or a person acts on. A verdict that only words it otherwise has not changed.
#[derive(Debug, PartialEq, Serialize)]
pub struct Standing {
    /// The status.
    pub status: Status,
    /// A FAIL's severity.
    pub severity: Option<Severity>,
    /// The reason for a WARN or an INCONCLUSIVE.
    pub reason: Option<Reason>,
}

impl From<&Verdict> for Standing {
    fn from(&Verdict { status, severity, reason, .. }: &Verdict) -> Self {
        Self { status, severity, reason }
    }
}

impl Admin<'_> {
    /// Regrades the runs of every account, or only those under `label`. It blocks while it replays.
    pub async fn regrade(
        &self,
        library: &Library,
        label: Option<&str>,
        jobs: NonZeroUsize,
    ) -> Result<Regraded, Error> {
        self.regrade_judged(None, library, label, jobs).await
    }

    /// The same, with this judge's answers in place of those that are stored.
    pub async fn regrade_judged(
        &self,
        judge: Option<&Judge>,
        library: &Library,
        label: Option<&str>,
        jobs: NonZeroUsize,
    ) -> Result<Regraded, Error> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| ErrorCode::InternalError.because(error))?;
        let (mut regraded, mut last) = (Regraded::default(), String::new());
        loop {
            let page = self.0.runs_after(&last, PAGE).await?;
            let Some(end) = page.last() else { break };
            last = end.id.clone();
            let mut work = Vec::new();
            for run in page.into_iter().filter(|run| label.is_none_or(|label| run.label == label)) {
                match library.entry(&run.episode).ok() {
                    Some(episode) => work
                        .extend(self.0.submission(&run.id).await?.map(|text| (episode, run, text))),
                    None => regraded.without_episode += 1,
                }
            }
            let outcomes: Vec<_> = pool.install(|| {
                work.into_par_iter()
                    .map(|(episode, run, text)| compare(judge, &episode.episode(), run, &text))
                    .collect()
            });
            for outcome in outcomes {
                match outcome {
                    Ok(change) => {
                        regraded.replayed += 1;
                        regraded.changes.extend(change);
                    }
                    Err(run_id) => regraded.damaged.push(run_id),
                }
            }
        }
        regraded.changes.sort_by(|a, b| a.episode.cmp(&b.episode));
        Ok(regraded)
    }
}

/// The error is the id of a damaged run.
fn compare(
    judge: Option<&Judge>,
    episode: &Episode,
    run: Run,
    submission: &str,
) -> Result<Option<Change>, String> {
    let (Ok(stored), Ok(submission)) =
        (Verdict::from_record(&run.verdict), Submission::parse(submission.as_bytes()))
    else {
        return Err(run.id);
    };
    let graded = grade(episode, run.seed, &submission.trajectory);
    let verdict = match judge {
        Some(judge) => judge.review(episode, run.seed, &submission.trajectory, graded).verdict,
        None => graded.verdict.rejudged(episode, stored.judge.as_deref()),
    };
    let (before, after) = (Standing::from(&stored), Standing::from(&verdict));
    let Run { id: run_id, agent_id, episode, .. } = run;
    Ok((before != after).then_some(Change {
        run_id,
        agent_id,
        episode,
        before,
        after,
        why: verdict.why,
    }))
}
