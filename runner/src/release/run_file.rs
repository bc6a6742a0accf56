//! One run in a file of its own, which replays on another machine with no database.

use std::path::Path;

use ironhide_engine::{Episode, Outcome, Trajectory};
use ironhide_graders::{Audience, Disclosed, Format, Graded, grade};
use ironhide_service::{Determinism, EMBEDDED_SEED, OpenedRun, Repro, RunView, ToolResult};
use ironhide_workbench::{Library, Report};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::drive::RunTrace;
use crate::support::files::read_json;
use crate::support::{Error, ErrorKind};

/// A run. It is a trace as well, so `ironhide replay` reads it.
#[derive(Serialize, Deserialize)]
pub struct RunFile {
    format: Format,
    /// The run.
    pub run_id: String,
    /// The episode's alias.
    pub episode_id: String,
    /// The verdict that it got.
    pub verdict: Disclosed,
    /// None for a run against a server.
    #[serde(flatten)]
    provenance: Option<Provenance>,
    #[serde(flatten)]
    transcript: RunTrace,
}

/// What it takes to replay a run elsewhere, and to tell that it came out the same.
#[derive(Serialize, Deserialize)]
struct Provenance {
    episode: String,
    seed: u64,
    spec_digest: String,
    digest: Option<String>,
}

impl Provenance {
    fn of(episode: &Episode, trajectory: &Trajectory) -> Self {
        let report = Report::new(episode, EMBEDDED_SEED, trajectory, Audience::Operator);
        Self {
            episode: episode.id().to_owned(),
            seed: EMBEDDED_SEED,
            spec_digest: episode.spec_digest().to_string(),
            digest: report.outcome().map(|it| it.digest().to_string()),
        }
    }
}

impl RunFile {
    pub(crate) fn new(
        run: &RunView,
        transcript: &RunTrace,
        episode: Option<&Episode>,
    ) -> Result<Self, Error> {
        let trajectory = transcript.trajectory()?;
        Ok(Self {
            format: Format,
            run_id: run.run_id.clone(),
            episode_id: run.episode_id.clone(),
            verdict: run.verdict.clone(),
            provenance: episode.map(|it| Provenance::of(it, &trajectory)),
            transcript: transcript.clone(),
        })
    }

    /// Reads one that `test --out` wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        const WHAT: &str = "a run's file from `test --out`";
        let file: Self = read_json(path, WHAT)?;
        // serde takes a flattened part that it cannot read for one that is absent.
        if file.provenance.is_none() && read_json::<Value>(path, WHAT)?.get("episode").is_some() {
            read_json::<Provenance>(path, WHAT)?;
        }
        Ok(file)
    }

    /// The real id of its episode, if it names its world.
    pub fn real_episode(&self) -> Option<&str> {
        self.provenance.as_ref().map(|it| it.episode.as_str())
    }

    /// The run with its world. None if it was run against a server, or masked.
    pub fn opened(&self, library: &Library) -> Result<Option<OpenedRun>, Error> {
        let Some(provenance) = &self.provenance else { return Ok(None) };
        let unknown = |error| ErrorKind::Usage.because(&error).caused_by(error);
        let episode = library.open(&provenance.episode).map_err(unknown)?;
        let is_current = episode.spec_digest().to_string() == provenance.spec_digest;
        let (seed, trajectory) = (provenance.seed, self.transcript.trajectory()?);
        Ok(Some(OpenedRun { episode, seed, trajectory, is_current }))
    }

    /// Replays it, and says whether it comes out the same.
    pub fn repro(&self, library: &Library) -> Result<Repro, Error> {
        let run = self.opened(library)?.ok_or_else(|| {
            ErrorKind::Usage.because(format!(
                "this file does not name its world; where it was run, use the test's `repro` command for {}",
                self.run_id
            ))
        })?;
        let declined = Repro {
            run_id: self.run_id.clone(),
            episode_id: self.episode_id.clone(),
            deterministic: Determinism::spec_changed(),
            verdict: None,
            tool_results: Vec::new(),
            user_answers: Vec::new(),
        };
        if !run.is_current {
            return Ok(declined);
        }
        let Graded { verdict, outcome } = grade(&run.episode, run.seed, &run.trajectory);
        let verdict = verdict.rejudged(&run.episode, self.verdict.judge.as_deref());
        let report =
            Report::of(&run.episode, run.seed, Graded { verdict, outcome }, Audience::Operator);
        let digest = report.outcome().map(|it| it.digest().to_string());
        let same = *report.verdict() == self.verdict
            && self.provenance.as_ref().is_some_and(|it| it.digest == digest);
        let results = report.outcome().into_iter().flat_map(Outcome::results);
        Ok(Repro {
            deterministic: Determinism::Compared(same),
            verdict: Some(report.verdict().clone()),
            tool_results: results.map(ToolResult::from).collect(),
            user_answers: self.transcript.user_answers.clone(),
            ..declined
        })
    }
}
