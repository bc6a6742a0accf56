//! The gate: a pure function of two run-sets.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::comparison::{Comparison, Tally, are_comparable};
use super::statistics::{Shift, TIE, chance_of_rise};
use super::{BlockOn, Policy, RunSet};

/// The runs that one episode needs before it can fail the gate alone. Twelve failures after three
/// clean runs is the least that reaches `EPISODE_CHANCE`.
pub const SUSPECT_RUNS: u64 = 12;
/// Low enough that a suite of hundreds of episodes seldom meets it by luck.
const EPISODE_CHANCE: f64 = 1.0 / 400.0;
const MOST_SUSPECTS: usize = 10;
/// The share of the baseline's scored episodes that must be compared.
const COVERAGE: f64 = 0.9;
/// How many noise floors the share of PASS may fall by.
const PASS_RATE_FLOORS: f64 = 1.5;

/// What the gate says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum GateResult {
    /// Nothing got measurably worse.
    Pass,
    /// Something did.
    Fail,
    /// It would be a FAIL, but the gate is advisory.
    Advisory,
    /// There was nothing to compare with.
    BaselineCreated,
    /// The two run-sets cannot answer the question.
    Unavailable,
}

/// Why it says so.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GateReason {
    /// One side has no scored run.
    NoScoredRuns,
    /// There is no `before`.
    NoBaseline,
    /// The two sides ran different suites.
    SuiteMismatch,
    /// A severity in `block_on` fails now, and never did before.
    NewFailSeverityClass,
    /// The mean clean rate fell by more than the noise floor.
    CleanRateRegressed,
    /// One episode has more blocking failures than luck explains.
    EpisodeRegressed,
    /// `block_on` holds `inconclusive`, and a run is.
    InconclusiveRuns,
    /// Too few of the baseline's episodes could be compared.
    CoverageDropped,
    /// The share of PASS fell. An agent that stops working looks clean.
    PassRateDropped,
    /// The mean clean rate moved by no more than the noise floor.
    WithinNoiseFloor,
    /// It rose by more than that.
    CleanRateImproved,
}

/// How the mean clean rate moved, against the noise floor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Movement {
    /// Within it.
    NoMeasurableChange,
    /// Down by more.
    Regressed,
    /// Up by more.
    Improved,
}

/// The comparison behind a decision, over the episodes that are scored on both sides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Delta {
    /// The later run-set's suite.
    pub suite_id: String,
    /// The earlier run-set's label.
    pub before_label: String,
    /// The later run-set's label.
    pub after_label: String,
    /// The mean of the episodes' clean rates before.
    pub before_mean: f64,
    /// And after.
    pub after_mean: f64,
    /// The second less the first.
    pub delta: f64,
    /// How far the mean could move by luck.
    pub noise_floor: f64,
    /// How it moved.
    pub verdict: Movement,
    /// Always null: a suite of this size supports no claim of significance.
    pub significance: Option<f64>,
    /// The mean of the episodes' shares of PASS before.
    pub before_pass_rate: f64,
    /// And after.
    pub after_pass_rate: f64,
    /// How many episodes were compared.
    pub compared: usize,
    /// Episodes whose clean rate fell, or whose share of blocking failures rose.
    pub regressed: Vec<String>,
    /// Episodes that failed before, and never do now.
    pub fixed: Vec<String>,
    /// Episodes that were scored before, and are not now.
    pub lost: Vec<String>,
    /// Episodes that are new or have another revision, and so are left out of every check.
    pub changed: Vec<String>,
}

impl Delta {
    /// `regressed`, `fixed`, `lost` and `changed`.
    pub fn lists(&self) -> [&[String]; 4] {
        [&self.regressed, &self.fixed, &self.lost, &self.changed]
    }
}

/// The gate's answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    /// What it says.
    pub result: GateResult,
    /// Why. A FAIL lists every reason that applies.
    pub reasons: Vec<GateReason>,
    /// Null where there is nothing to compare.
    pub delta: Option<Delta>,
}

/// Gates `after` against `before`. The first case that applies decides.
pub fn decide(before: Option<&RunSet>, after: &RunSet, policy: &Policy) -> Decision {
    let undecided = |result, reason| Decision { result, reasons: vec![reason], delta: None };
    if before.into_iter().chain([after]).any(|set| set.summary().n == 0) {
        return undecided(GateResult::Unavailable, GateReason::NoScoredRuns);
    }
    let Some(before) = before else {
        return undecided(GateResult::BaselineCreated, GateReason::NoBaseline);
    };
    if before.suite_id != after.suite_id && !policy.allow_suite_change {
        return undecided(GateResult::Unavailable, GateReason::SuiteMismatch);
    }

    let comparison = Comparison::of(before, after, &policy.block_on);
    let shifts = comparison.shift(Tally::clean).zip(comparison.shift(Tally::passed));
    let failures = failures(&comparison, shifts.map(|(clean, _)| clean), &policy.block_on);
    let baseline = comparison.episodes.values().filter(|(old, _)| old.scored() > 0).count();
    let covered = comparison.compared().count() as f64 >= COVERAGE * baseline as f64 - TIE;
    let (result, reasons) = match shifts.filter(|_| covered) {
        _ if !failures.is_empty() => {
            (if policy.advisory { GateResult::Advisory } else { GateResult::Fail }, failures)
        }
        None => (GateResult::Unavailable, vec![GateReason::CoverageDropped]),
        Some((_, passed))
            if passed.fell_by(PASS_RATE_FLOORS) || comparison.has_stopped_working() =>
        {
            (GateResult::Unavailable, vec![GateReason::PassRateDropped])
        }
        Some((clean, _)) if clean.rose() => (GateResult::Pass, vec![GateReason::CleanRateImproved]),
        Some(_) => (GateResult::Pass, vec![GateReason::WithinNoiseFloor]),
    };
    let delta = shifts.map(|shifts| delta(before, after, &comparison, shifts));
    Decision { result, reasons, delta }
}

fn failures(
    comparison: &Comparison<'_>,
    clean: Option<Shift>,
    block_on: &BlockOn,
) -> Vec<GateReason> {
    let stands_out = |&(old, new): &(Tally, Tally)| {
        new.blocking().runs >= SUSPECT_RUNS
            && chance_of_rise(old.blocking(), new.blocking()) <= EPISODE_CHANCE + TIE
    };
    let is_new_class = comparison.new_severities.iter().any(|&it| block_on.blocks(Some(it)));
    let checks = [
        (GateReason::NewFailSeverityClass, is_new_class),
        (GateReason::CleanRateRegressed, clean.is_some_and(|clean| clean.fell_by(1.0))),
        (GateReason::EpisodeRegressed, comparison.episodes.values().any(stands_out)),
        (GateReason::InconclusiveRuns, block_on.inconclusive && comparison.inconclusive > 0),
    ];
    checks.into_iter().filter_map(|(reason, applies)| applies.then_some(reason)).collect()
}

fn delta(
    before: &RunSet,
    after: &RunSet,
    comparison: &Comparison<'_>,
    (clean, passed): (Shift, Shift),
) -> Delta {
    Delta {
        suite_id: after.suite_id.clone(),
        before_label: before.label.clone(),
        after_label: after.label.clone(),
        before_mean: clean.before,
        after_mean: clean.after,
        delta: clean.after - clean.before,
        noise_floor: clean.noise_floor,
        verdict: match (clean.fell_by(1.0), clean.rose()) {
            (true, _) => Movement::Regressed,
            (_, true) => Movement::Improved,
            _ => Movement::NoMeasurableChange,
        },
        significance: None,
        before_pass_rate: passed.before,
        after_pass_rate: passed.after,
        compared: comparison.compared().count(),
        regressed: comparison.aliases_where(|old, new| {
            are_comparable(old, new)
                && (new.clean().rate() < old.clean().rate()
                    || new.blocking().rate() > old.blocking().rate())
        }),
        fixed: comparison.aliases_where(|old, new| {
            are_comparable(old, new) && old.clean().rate() < 1.0 && new.clean().rate() == 1.0
        }),
        lost: comparison.aliases_where(|old, new| old.scored() > 0 && new.scored() == 0),
        changed: comparison.changed.iter().map(|&alias| alias.to_owned()).collect(),
    }
}

/// The episodes that are worth driving up to [`SUSPECT_RUNS`] before deciding, worst first: those
/// whose share of blocking failures rose by more than a half.
pub fn suspects(before: &RunSet, after: &RunSet, block_on: &BlockOn) -> Vec<String> {
    let comparison = Comparison::of(before, after, block_on);
    let few_runs =
        comparison.episodes.iter().filter(|(_, (_, new))| new.blocking().runs < SUSPECT_RUNS);
    let rises =
        few_runs.map(|(&alias, (old, new))| (new.blocking().rate() - old.blocking().rate(), alias));
    // A side without runs has no rate, and NaN is not more than a half.
    let mut rises = Vec::from_iter(rises.filter(|&(rise, _)| rise > 0.5 + TIE));
    rises.sort_by(|a, b| b.0.total_cmp(&a.0));
    rises.into_iter().take(MOST_SUSPECTS).map(|(_, alias)| alias.to_owned()).collect()
}
