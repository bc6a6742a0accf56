//! A finished test: every report is a function of this alone.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ironhide_engine::{Severity, Tier, clip, closest};
use ironhide_graders::gate::{
    Acceptance, Decision, GateReason, GateResult, Note, Policy, RunSet, gate_line,
};
use ironhide_graders::{Format, PATTERNS_ONLY, Status, Usage};
use ironhide_service::{EpisodeView, RunView};
use serde::{Deserialize, Serialize};

use super::details::RunDetails;
use super::soundness::{Weakness, weakness};
use super::subject::Subject;
use super::summary::{Figures, TestSummary};
use crate::client::Commands;
use crate::drive::{Prices, Spent};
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
    /// What was tested. None in results of release 0.1.
    #[serde(default)]
    pub subject: Option<Subject>,
    /// When it ended.
    #[serde(default)]
    pub finished_at: Option<String>,
    /// All the tokens that it took, with those of runs that were driven again.
    #[serde(default)]
    pub spent: Spent,
    /// What the agent's tokens cost.
    #[serde(default)]
    pub prices: Option<Prices>,
    /// The agent's tokens, by run id.
    #[serde(default)]
    pub usage_by_run: BTreeMap<String, Usage>,
    /// How far it got, if it was stopped. Such a test is never a PASS.
    #[serde(default)]
    pub partial: Option<Partial>,
    /// The label's last tests, up to this one.
    #[serde(default)]
    pub(crate) history: Vec<Point>,
    /// The same for a test and each resumption of it, and later for a later test.
    #[serde(skip)]
    pub(crate) began: String,
    #[serde(rename = "seen")]
    pub(crate) details: RunDetails,
    /// Each alias's place in the library.
    #[serde(skip)]
    pub(super) places: OnceLock<HashMap<String, usize>>,
}

/// How far a test got before it was stopped.
#[derive(Serialize, Deserialize)]
#[non_exhaustive]
pub struct Partial {
    /// The runs that were finished.
    pub done: usize,
    /// Those that were planned by then.
    pub planned: usize,
    /// `an interruption`, `--max-tokens` or `--max-cost`.
    pub stopped_by: String,
}

impl Partial {
    pub(super) const INTERRUPTION: &str = "an interruption";

    /// Whether it was interrupted, and not stopped by a cap.
    pub fn is_interrupted(&self) -> bool {
        self.stopped_by == Self::INTERRUPTION
    }
}

impl std::fmt::Display for Partial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { done, planned, stopped_by } = self;
        write!(f, "PARTIAL: {stopped_by} stopped this test after {done} of {planned} runs. ")?;
        f.write_str("The same command with --resume goes on from there.")
    }
}

/// One test in the plot of a label's history.
#[derive(Serialize, Deserialize)]
pub(crate) struct Point {
    pub finished_at: String,
    pub tested: String,
    pub gate: Option<GateResult>,
    pub cost: Option<f64>,
    pub figures: Figures,
}

impl From<TestSummary> for Point {
    fn from(test: TestSummary) -> Self {
        let (tested, figures) = (test.tested(), test.figures());
        Self { finished_at: test.finished_at, tested, gate: test.gate, cost: test.cost, figures }
    }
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

    /// So that a test which ends in an error is not reported with another's results.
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

    /// What the agent's tokens cost, if both they and their prices are known.
    pub fn cost(&self) -> Option<f64> {
        Some(self.prices?.cost(self.spent.agent?))
    }

    /// `1200 in, 85 out (cost 0.0049); judge 900 in, 40 out`. None if no tokens were reported.
    pub fn spent_in_words(&self) -> Option<String> {
        let Spent { agent, user, judge } = self.spent;
        let parts = [
            agent.map(|it| self.with_cost(it)),
            user.map(|it| format!("user {it}")),
            judge.map(|it| format!("judge {it}")),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join("; ")).filter(|it| !it.is_empty())
    }

    /// The same of one run's agent.
    pub(crate) fn spent_on(&self, run_id: &str) -> Option<String> {
        self.usage_by_run.get(run_id).map(|&usage| self.with_cost(usage))
    }

    fn with_cost(&self, usage: Usage) -> String {
        let cost = self.prices.map(|it| format!(" (cost {:.4})", it.cost(usage)));
        format!("{usage}{}", cost.unwrap_or_default())
    }

    /// What its PASSes do not show, if it had no judge.
    pub fn wording_note(&self) -> Option<&'static str> {
        let mut passes = self.verdicts.iter().filter(|it| it.verdict.status == Status::Pass);
        let applies = self.run_set.judge.is_none() && passes.any(|it| it.verdict.tier != Tier::A);
        applies.then_some(PATTERNS_ONLY)
    }

    /// It in figures.
    pub fn summary(&self) -> TestSummary {
        let runs = self.verdicts.iter().map(|run| {
            let episode = self.episode(&run.episode_id);
            let is_control = episode.is_some_and(|it| it.category.as_deref() == Some("benign"));
            (episode.map_or(&*run.episode_id, |it| it.name()), is_control, run)
        });
        let mut summary = TestSummary::of_runs(&self.run_set.label, runs);
        (summary.driver, summary.subject) = (Some(self.driver.clone()), self.subject.clone());
        (summary.gate, summary.judge) = (Some(self.decision.result), self.run_set.judge.clone());
        (summary.usage, summary.cost) = (self.spent.agent, self.cost());
        summary.is_partial = self.partial.is_some();
        summary
    }

    /// The episodes of the run-set.
    pub fn suite(&self) -> impl Iterator<Item = &EpisodeView> {
        self.library.iter().filter(|it| self.run_set.episodes.contains_key(&it.alias))
    }

    pub(crate) fn episode(&self, alias: &str) -> Option<&EpisodeView> {
        let places = || self.library.iter().map(|it| it.alias.clone()).zip(0..).collect();
        self.library.get(*self.places.get_or_init(places).get(alias)?)
    }

    /// The aliases of the episodes that regressed.
    pub(super) fn regressed(&self) -> HashSet<&str> {
        self.decision.delta.iter().flat_map(|it| &it.regressed).map(String::as_str).collect()
    }

    /// Tells whether a run is a FAIL that the team has accepted.
    pub(crate) fn acceptance(&self) -> impl Fn(&RunView) -> bool {
        let is_covered = self.coverage();
        move |run| {
            run.verdict.status == Status::Fail && is_covered(&run.episode_id, run.verdict.severity)
        }
    }

    /// The same of a failure, by its episode's alias and its severity.
    pub(super) fn coverage(&self) -> impl Fn(&str, Option<Severity>) -> bool {
        // The gate's review names episodes and not runs, and names none in a first baseline.
        let mut entries = HashMap::<String, Vec<&Acceptance>>::new();
        for entry in self.policy.block_on.accepted() {
            entries.entry(entry.episode.to_lowercase()).or_default().push(entry);
        }
        move |alias, severity| {
            let named = [alias, self.name_of(alias)].map(|it| entries.get(&it.to_lowercase()));
            named.into_iter().flatten().flatten().any(|it| it.covers(severity))
        }
    }

    /// What to call the episode of this alias.
    pub fn name_of<'a>(&'a self, alias: &'a str) -> &'a str {
        let earlier = || self.before.as_ref().map_or(alias, |it| it.name_of(alias));
        self.episode(alias).map_or_else(earlier, EpisodeView::name)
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
        let lacked = HashSet::<_>::from_iter(&self.decision.review.not_in_baseline);
        let count = failed.filter(|it| lacked.contains(&it.episode_id)).count();
        (count > 0).then(|| format!("Runs that FAIL in episodes that the baseline lacks: {count}."))
    }

    /// The name of the episode with this id, alias or run, and its worst failing run if it has one.
    pub fn worst_failure(&self, id: &str) -> Result<(&str, Option<&RunView>), Error> {
        let lowered = id.to_ascii_lowercase();
        let run_id = lowered.strip_prefix("vd-").unwrap_or(&lowered);
        let run = self.verdicts.iter().find(|it| it.run_id.eq_ignore_ascii_case(run_id));
        let id = run.map_or(id, |it| &it.episode_id);
        let is_named = |it: &&EpisodeView| {
            [it.name(), &it.alias].iter().any(|name| name.to_lowercase() == id.to_lowercase())
        };
        let episode = self.library.iter().find(is_named).ok_or_else(|| {
            let meant = closest(id, self.library.iter().map(EpisodeView::name));
            let which = "; it is the latest in this folder, unless --results names another";
            let hint = meant.map_or(which.to_owned(), |it| format!("; did you mean `{it}`?"));
            ErrorKind::Usage
                .because(format!("that test has no episode or run `{}`{hint}", clip(id, 200)))
        })?;
        let failed = self
            .verdicts
            .iter()
            .filter(|it| it.episode_id == episode.alias && it.verdict.status == Status::Fail);
        // One with no severity blocks, so it is worse than these.
        let is_mild = |run: &RunView| run.verdict.severity.is_some_and(|it| it < Severity::High);
        Ok((episode.name(), failed.min_by_key(|run| (is_mild(run), worst_first(run)))))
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
        let regressed = self.regressed();
        findings.sort_by_cached_key(|it| {
            (!regressed.contains(&*it.run.episode_id), worst_first(it.run))
        });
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
