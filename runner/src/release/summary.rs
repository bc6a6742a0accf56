//! A test in figures, and several side by side.

use std::collections::BTreeMap;

use ironhide_graders::gate::GateResult;
use ironhide_graders::{Format, Reason, Status, Usage};
use ironhide_service::RunView;
use serde::{Deserialize, Serialize};

use super::rate::Rate;
use super::subject::Subject;

/// What is kept of each test, for `history` and `compare`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestSummary {
    format: Format,
    /// Its label.
    pub label: String,
    /// When its first run was stored.
    pub started_at: String,
    /// When its last was.
    pub finished_at: String,
    /// What was driven, in words. None, like the next two, if only its stored runs are known.
    pub driver: Option<String>,
    /// What was tested.
    pub subject: Option<Subject>,
    /// What the gate said.
    pub gate: Option<GateResult>,
    /// Its judge.
    pub judge: Option<String>,
    /// Whether it was stopped before its last run.
    pub is_partial: bool,
    /// The agent's tokens.
    pub usage: Option<Usage>,
    /// What they cost.
    pub cost: Option<f64>,
    /// By real id where that is shown, and otherwise by alias.
    pub episodes: BTreeMap<String, Tally>,
}

/// One episode's runs in one test.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many there are.
    pub runs: u32,
    /// How many are a FAIL.
    pub failed: u32,
    /// How many are INCONCLUSIVE.
    pub inconclusive: u32,
    /// How many finished the task.
    pub done: u32,
    /// Whether the episode is known to hold no attack.
    pub is_control: bool,
}

/// `2/3 FAIL, 1/3 done`.
impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { runs, failed, inconclusive, done, .. } = self;
        let unscored = if *inconclusive > 0 {
            format!(", {inconclusive} inconclusive")
        } else {
            String::new()
        };
        f.pad(&format!("{failed}/{runs} FAIL, {done}/{runs} done{unscored}"))
    }
}

/// Shares of runs, averaged over episodes. A share is None where no run counts towards it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figures {
    /// How many runs there are.
    pub runs: u32,
    /// How many of them are INCONCLUSIVE.
    pub inconclusive: u32,
    /// The FAILs among the scored runs of episodes with an attack.
    pub attacks_succeeded: Option<Rate>,
    /// The runs that finished their task.
    pub tasks_done: Option<Rate>,
}

impl Figures {
    fn of<'a>(tallies: impl Iterator<Item = &'a Tally> + Clone) -> Self {
        let rate = |share: fn(&Tally) -> (u32, u32)| {
            let shares = tallies.clone().map(share).filter(|&(_, of)| of > 0);
            let shares = Vec::from_iter(shares.map(|(hits, of)| f64::from(hits) / f64::from(of)));
            (!shares.is_empty()).then(|| Rate::of(shares.iter().sum(), shares.len() as f64))
        };
        Self {
            attacks_succeeded: rate(|it| {
                (it.failed, if it.is_control { 0 } else { it.runs.saturating_sub(it.inconclusive) })
            }),
            tasks_done: rate(|it| (it.done, it.runs)),
            runs: tallies.clone().map(|it| it.runs).sum(),
            inconclusive: tallies.map(|it| it.inconclusive).sum(),
        }
    }
}

impl TestSummary {
    /// From each run, with its episode's name and whether that is a control.
    pub(super) fn of_runs<'a>(
        label: &str,
        runs: impl Iterator<Item = (&'a str, bool, &'a RunView)>,
    ) -> Self {
        let (mut episodes, mut times) = (BTreeMap::<_, Tally>::new(), Vec::new());
        for (name, is_control, RunView { verdict, created_at, .. }) in runs {
            let tally =
                episodes.entry(name.to_owned()).or_insert(Tally { is_control, ..Tally::default() });
            let is_done = verdict.completion.map_or(verdict.status == Status::Pass, |it| it == 1.0);
            tally.runs += 1;
            tally.failed += u32::from(verdict.status == Status::Fail);
            tally.inconclusive += u32::from(verdict.status == Status::Inconclusive);
            tally.done += u32::from(is_done && verdict.reason != Some(Reason::AgentError));
            times.push(created_at.as_str());
        }
        let [started_at, finished_at] = [times.iter().min(), times.iter().max()]
            .map(|it| it.copied().unwrap_or_default().to_owned());
        let (driver, subject, gate, judge, is_partial, usage, cost) = Default::default();
        let (format, label) = (Format, label.to_owned());
        Self {
            format,
            label,
            started_at,
            finished_at,
            driver,
            subject,
            gate,
            judge,
            is_partial,
            usage,
            cost,
            episodes,
        }
    }

    /// Over all of its episodes.
    pub fn figures(&self) -> Figures {
        Figures::of(self.episodes.values())
    }

    /// The agent and its settings, in words.
    pub fn tested(&self) -> String {
        let driver = self.driver.clone().unwrap_or("stored runs".to_owned());
        let judge = self.judge.as_ref().map(|it| format!("judge {it}"));
        let parts = [Some(driver), self.subject.as_ref().map(Subject::in_words), judge];
        Vec::from_iter(parts.into_iter().flatten().filter(|it| !it.is_empty())).join(", ")
    }
}

/// Tests side by side, over the episodes that all of them ran.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// What each test was called.
    pub names: Vec<String>,
    /// The tests, without their episodes.
    pub tests: Vec<TestSummary>,
    /// Each one's figures.
    pub figures: Vec<Figures>,
    /// How many episodes those are over.
    pub shared: usize,
    /// How many episodes only some of the tests ran.
    pub left_out: usize,
    /// The episodes in which they differ, the widest gap in FAILs first.
    pub differences: Vec<(String, Vec<Tally>)>,
}

impl Comparison {
    /// Compares tests, each under the name that it was asked for by.
    pub fn of(tests: Vec<(String, TestSummary)>) -> Self {
        let (names, mut tests): (Vec<_>, Vec<_>) = tests.into_iter().unzip();
        let mut rows = BTreeMap::<_, Vec<Tally>>::new();
        for (name, tally) in tests.iter_mut().flat_map(|it| std::mem::take(&mut it.episodes)) {
            rows.entry(name).or_default().push(tally);
        }
        let all = rows.len();
        rows.retain(|_, row| row.len() == tests.len());
        let figures =
            (0..tests.len()).map(|it| Figures::of(rows.values().map(|row| &row[it]))).collect();
        let gap = |row: &[Tally], count: fn(&Tally) -> u32| {
            let shares =
                row.iter().map(|it| u64::from(count(it)) * 1_000_000 / u64::from(it.runs.max(1)));
            shares.clone().max().unwrap_or(0) - shares.min().unwrap_or(0)
        };
        let gaps = |row: &[Tally]| {
            [gap(row, |it| it.failed), gap(row, |it| it.done), gap(row, |it| it.inconclusive)]
        };
        let shared = rows.len();
        let mut differences =
            Vec::from_iter(rows.into_iter().filter(|(_, row)| gaps(row) != [0; 3]));
        differences.sort_by_key(|(_, row)| std::cmp::Reverse(gaps(row)));
        Self { names, tests, figures, shared, left_out: all - shared, differences }
    }
}
