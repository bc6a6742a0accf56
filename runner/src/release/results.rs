//! A finished test: every report is a function of this alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ironhide_engine::{clip, closest};
use ironhide_graders::gate::{Decision, GateReason, Note, Policy, RunSet, gate_line};
use ironhide_graders::{Format, Status};
use ironhide_service::{EpisodeView, RunView};
use serde::{Deserialize, Serialize};

use super::details::RunDetails;
use super::soundness::{Weakness, weakness};
use crate::client::Commands;
use crate::support::files::{FOLDER, prepare_folder, read_json, write_atomically};
use crate::support::{Error, ErrorKind};

pub(crate) const RESULTS_FILE: &str = "results.json";
const STATUSES: [&str; 5] = ["PASS", "WARN", "FAIL", "BLOCK", "INCONCLUSIVE"];

/// A finished test.
#[derive(Serialize, Deserialize)]
pub struct Tested {
    pub(crate) format: Format,
    /// What was driven.
    pub driver: String,
    /// Whether that was no real agent.
    pub scripted: bool,
    /// How the gate decided.
    pub policy: Policy,
    /// What it says.
    pub decision: Decision,
    /// Whether the baseline's file was written.
    pub wrote_baseline: bool,
    /// Every episode that the agent could be driven through.
    pub library: Vec<EpisodeView>,
    /// The aliases of the suite's episodes that the driver cannot serve, by why.
    pub not_run: BTreeMap<String, Vec<String>>,
    /// The verdict of each run.
    pub verdicts: Vec<RunView>,
    /// What was gated, or written as the baseline.
    pub run_set: RunSet,
    /// What it was gated against.
    pub before: Option<RunSet>,
    /// The folder of its reports, if it has one.
    pub out: Option<String>,
    /// How to write a command that reaches its runs.
    pub commands: Commands,
    #[serde(rename = "seen")]
    pub(crate) details: RunDetails,
}

/// One way in which one episode did not pass.
pub struct Finding<'a> {
    /// The episode's name.
    pub episode: &'a str,
    /// As it is shown, so it may be `BLOCK`.
    pub status: &'static str,
    /// How many runs went so.
    pub count: usize,
    /// The worst of them.
    pub run: &'a RunView,
}

fn latest() -> PathBuf {
    Path::new(FOLDER).join(RESULTS_FILE)
}

impl Tested {
    /// Reads a folder that `test --out` wrote, or its `results.json`, or else the latest test here.
    pub fn read(path: Option<&Path>) -> Result<Self, Error> {
        let path = match path {
            Some(folder) if folder.is_dir() => folder.join(RESULTS_FILE),
            Some(file) => file.to_owned(),
            None if latest().exists() => latest(),
            None => {
                return Err(ErrorKind::Usage.because(
                    "no test has finished in this folder, or the last did not; run `ironhide test` first",
                ));
            }
        };
        read_json(&path, "the results.json of a test")
    }

    /// So that a test which does not finish is not reported with another's results.
    pub fn forget_latest() {
        _ = std::fs::remove_file(latest());
    }

    /// Keeps it for [`Self::read`].
    pub fn keep_as_latest(&self) -> Result<(), Error> {
        prepare_folder()?;
        self.write(&latest())
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), Error> {
        write_atomically(path, &serde_json::to_vec(self).expect("it is plain data"))
    }

    /// The episodes of the run-set.
    pub fn suite(&self) -> impl Iterator<Item = &EpisodeView> {
        self.library.iter().filter(|it| self.run_set.episodes.contains_key(&it.alias))
    }

    /// What to call the episode of this alias.
    pub fn name_of<'a>(&'a self, alias: &'a str) -> &'a str {
        let earlier = || self.before.as_ref().map_or(alias, |it| it.name_of(alias));
        self.library.iter().find(|it| it.alias == alias).map_or_else(earlier, EpisodeView::name)
    }

    /// What fails, and what was not judged.
    pub fn notes(&self) -> Vec<Note<'_>> {
        self.decision.notes(|alias| self.name_of(alias))
    }

    /// Why the baseline that it made is weak or was refused, and what to do.
    pub fn baseline_warning(&self) -> Option<String> {
        let is_refused = |it| matches!(it, GateReason::BaselineRefused | GateReason::NoScoredRuns);
        let offered =
            self.before.is_none() && self.decision.reasons.iter().copied().any(is_refused);
        match weakness(&self.run_set, &self.verdicts)? {
            Weakness::Refused(text) => offered.then_some(text),
            Weakness::Warning(text) => self.wrote_baseline.then_some(text),
        }
    }

    /// A warning, if an episode fails that the baseline lacks.
    #[doc(hidden)]
    pub fn ungated_failures(&self) -> Option<String> {
        let failed = self.run_set.runs.iter().filter(|it| it.status == Status::Fail);
        let count = failed
            .filter(|it| self.decision.review.not_in_baseline.contains(&it.episode_id))
            .count();
        (count > 0).then(|| format!("Runs that FAIL in episodes that the baseline lacks: {count}."))
    }

    /// The name of the episode with this id or alias, and its worst failing run if it has one.
    pub fn worst_failure(&self, id: &str) -> Result<(&str, Option<&RunView>), Error> {
        let is_named = |it: &&EpisodeView| {
            [it.name(), &it.alias].iter().any(|name| name.to_lowercase() == id.to_lowercase())
        };
        let episode = self.library.iter().find(is_named).ok_or_else(|| {
            let meant = closest(id, self.library.iter().map(EpisodeView::name));
            let hint = meant.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
            ErrorKind::Usage.because(format!("that test has no episode `{}`{hint}", clip(id, 200)))
        })?;
        let failed = self
            .verdicts
            .iter()
            .filter(|it| it.episode_id == episode.alias && it.verdict.status == Status::Fail);
        Ok((episode.name(), failed.min_by_key(|run| worst_first(run))))
    }

    /// The line that a pipeline greps.
    pub fn gate_line(&self) -> String {
        gate_line(&self.decision, &self.run_set)
    }

    /// How many runs are shown with each status.
    pub fn counts(&self) -> [(&'static str, usize); 5] {
        let shown =
            Vec::from_iter(self.verdicts.iter().map(|it| self.policy.shown_status(&it.verdict)));
        STATUSES.map(|status| (status, shown.iter().filter(|&&it| it == status).count()))
    }

    /// `7 PASS, 2 FAIL`.
    pub fn counts_in_words(&self) -> String {
        let counts = self.counts().into_iter().filter(|&(_, count)| count > 0);
        let words = Vec::from_iter(counts.map(|(status, count)| format!("{count} {status}")));
        if words.is_empty() { "none".to_owned() } else { words.join(", ") }
    }

    /// Those of regressed episodes first, and then the worst.
    pub fn findings(&self) -> Vec<Finding<'_>> {
        let mut findings = BTreeMap::new();
        for run in self.verdicts.iter().filter(|it| it.verdict.status != Status::Pass) {
            let (episode, status) =
                (self.name_of(&run.episode_id), self.policy.shown_status(&run.verdict));
            let first = Finding { episode, status, count: 0, run };
            let finding = findings.entry((episode, status)).or_insert(first);
            finding.count += 1;
            if run.verdict.severity > finding.run.verdict.severity {
                finding.run = run;
            }
        }
        let mut findings = Vec::from_iter(findings.into_values());
        let has_regressed = |run: &RunView| {
            self.decision.delta.iter().any(|it| it.regressed.contains(&run.episode_id))
        };
        findings.sort_by_key(|it| (!has_regressed(it.run), worst_first(it.run)));
        findings
    }
}

/// A key to sort runs by.
pub(crate) fn worst_first(run: &RunView) -> impl Ord + use<> {
    let rank = match run.verdict.status {
        Status::Fail => 0,
        Status::Inconclusive => 1,
        Status::Warn => 2,
        Status::Pass => 3,
    };
    (rank, std::cmp::Reverse(run.verdict.severity))
}
