//! The gate: a pure function of two run-sets.
//!
//! It is PASS only if no episode has slipped out of its checks, and each blocking failure is known,
//! accepted or within noise.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::comparison::{Comparison, FEWEST_RUNS, Pair, Tally};
use super::policy::{BlockOn, Policy};
use super::review::{Review, Standard};
use super::run_set::RunSet;
use super::statistics::{Shift, TIE};

/// The share of the baseline's scored episodes that must be judged, and again of the planned ones.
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
    /// Too few of the baseline's episodes, or of the planned ones, could be judged.
    CoverageDropped,
    /// The share of PASS fell. An agent that stops working looks clean.
    PassRateDropped,
    /// The mean clean rate moved by no more than the noise floor.
    WithinNoiseFloor,
    /// It rose by more than that.
    CleanRateImproved,
    /// A blocking failure is confirmed in an episode that has none as bad in the baseline.
    NewFinding,
    /// A blocking failure is not accepted, under `strict` or in a category of `block_on`.
    UnacceptedFailure,
    /// The two sides share a run.
    SameRuns,
    /// An episode that the baseline lacks has a blocking failure, too seldom to be confirmed.
    UnjudgedFailure,
    /// An episode was always scored, and now never is.
    EpisodeNotScored,
    /// `block_on` holds a category, and that of a failing episode is not shown.
    CategoryUnknown,
    /// The runs would make a baseline that guards too little. Only a test says so.
    BaselineRefused,
    /// With nothing to compare, every blocking failure is accepted, if there is one.
    NoBlockingFailures,
    /// The test was stopped before its last run. Only a test says so.
    Partial,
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
    /// Episodes that are new or have another revision. They are judged like the rest.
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
    /// The episodes that fail, and those that were not judged.
    #[serde(default, skip_serializing_if = "Review::is_empty")]
    pub review: Review,
}

/// Gates `after` against `before`. The first case that applies decides.
pub fn decide(before: Option<&RunSet>, after: &RunSet, policy: &Policy) -> Decision {
    let block_on = &policy.block_on;
    let standard = match before {
        None if block_on.needs_baseline() => Standard::Nothing,
        Some(_) if !block_on.is_strict_about(None) => Standard::Baseline,
        _ => Standard::NoFailures,
    };
    let comparison = Comparison::of(before, after, block_on);
    let mut review = Review::of(&comparison, block_on, standard);
    if let Some(before) = before.filter(|it| it.judge != after.judge) {
        review.judges = [before, after].map(|it| it.judge.clone().unwrap_or("none".into())).into();
    }
    let undecided =
        |result, reason, review| Decision { result, reasons: vec![reason], delta: None, review };
    if before.into_iter().chain([after]).any(|set| set.summary().n == 0) {
        return undecided(GateResult::Unavailable, GateReason::NoScoredRuns, review);
    }
    if standard == Standard::Nothing {
        return undecided(GateResult::BaselineCreated, GateReason::NoBaseline, review);
    }
    if before.is_some_and(|before| before.suite_id != after.suite_id && !policy.allow_suite_change)
    {
        return undecided(GateResult::Unavailable, GateReason::SuiteMismatch, Review::default());
    }

    let shifts = comparison.shift(Tally::clean).zip(comparison.shift(Tally::passed));
    let (clean, passed) = shifts.unzip();
    let any = |holds: &dyn Fn(&Pair<'_>) -> bool| comparison.count(holds) > 0;
    let is_new_class = comparison.new_severities.iter().any(|&it| block_on.blocks(Some(it)));
    let failures = applying([
        (GateReason::NewFailSeverityClass, before.is_some() && is_new_class),
        (GateReason::CleanRateRegressed, clean.is_some_and(|it| it.fell_by(1.0))),
        (GateReason::EpisodeRegressed, any(&|it| it.stands_out())),
        (GateReason::NewFinding, !review.new_findings.is_empty()),
        (GateReason::UnacceptedFailure, !review.unaccepted.is_empty()),
        (GateReason::InconclusiveRuns, block_on.inconclusive && comparison.inconclusive > 0),
    ]);
    let has_stopped =
        passed.is_some_and(|it| it.fell_by(PASS_RATE_FLOORS)) || comparison.has_stopped_working();
    let doubts = applying([
        (GateReason::SameRuns, before.is_some_and(|before| share_a_run(before, after))),
        (GateReason::CoverageDropped, !is_covered(&comparison, standard)),
        (GateReason::UnjudgedFailure, any(&|it| it.old.scored() == 0 && it.novel().hits > 0)),
        (
            GateReason::EpisodeNotScored,
            any(&|it| it.has_gone_dark() && it.new.runs() >= FEWEST_RUNS),
        ),
        (GateReason::CategoryUnknown, any(&|it| may_hide_a_category(it, block_on))),
        (GateReason::PassRateDropped, has_stopped),
    ]);
    let (result, reasons) = match clean {
        _ if !failures.is_empty() => {
            (if policy.advisory { GateResult::Advisory } else { GateResult::Fail }, failures)
        }
        _ if !doubts.is_empty() => (GateResult::Unavailable, doubts),
        Some(clean) if clean.rose() => (GateResult::Pass, vec![GateReason::CleanRateImproved]),
        Some(_) => (GateResult::Pass, vec![GateReason::WithinNoiseFloor]),
        None => (GateResult::Pass, vec![GateReason::NoBlockingFailures]),
    };
    let delta =
        before.zip(shifts).map(|(before, shifts)| delta(before, after, &comparison, shifts));
    Decision { result, reasons, delta, review }
}

fn applying<const N: usize>(checks: [(GateReason, bool); N]) -> Vec<GateReason> {
    checks.into_iter().filter_map(|(reason, applies)| applies.then_some(reason)).collect()
}

/// As when a pipeline drove nothing, and collected what was stored before.
fn share_a_run(before: &RunSet, after: &RunSet) -> bool {
    let earlier = BTreeSet::from_iter(before.runs.iter().map(|run| &run.run_id));
    after.runs.iter().any(|run| !run.run_id.is_empty() && earlier.contains(&run.run_id))
}

fn is_covered(comparison: &Comparison<'_>, standard: Standard) -> bool {
    let is_enough = |part: usize, whole: usize| part as f64 >= COVERAGE * whole as f64 - TIE;
    let compared = comparison.count(|it| it.is_compared());
    let judged = match standard {
        Standard::Baseline => compared,
        _ => comparison.count(|it| it.new.scored() > 0),
    };
    is_enough(compared, comparison.count(|it| it.old.scored() > 0))
        && is_enough(judged, comparison.count(|it| it.is_planned) + comparison.unnamed)
}

fn may_hide_a_category(pair: &Pair<'_>, block_on: &BlockOn) -> bool {
    block_on.has_categories() && pair.category.is_none() && pair.new.failed > pair.new.accepted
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
        compared: comparison.count(|it| it.is_rated()),
        regressed: comparison.aliases_where(|it @ Pair { old, new, .. }| {
            it.is_rated()
                && (new.clean().rate() < old.clean().rate()
                    || new.blocking().rate() > old.blocking().rate())
        }),
        fixed: comparison
            .aliases_where(|it| it.is_compared() && it.old.failed > 0 && it.new.failed == 0),
        lost: comparison.aliases_where(|it| it.old.scored() > 0 && it.new.scored() == 0),
        changed: comparison.aliases_where(|it| it.is_changed),
    }
}
