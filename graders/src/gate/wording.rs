//! A decision in words, and as the one line that a pipeline greps.

use super::{Decision, GateReason, GateResult, RunSet};

crate::verdict::shown_as_serialised!(GateResult, GateReason);

impl GateResult {
    /// The result as people are told it.
    pub fn headline(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::Advisory => "ADVISORY",
            Self::BaselineCreated => "BASELINE",
            Self::Unavailable => "NOT DECIDED",
        }
    }
}

impl GateReason {
    /// The reason in a sentence.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NoScoredRuns => "A run-set has no scored run.",
            Self::NoBaseline => "There is no baseline to compare with.",
            Self::SuiteMismatch => "The two run-sets are of different suites.",
            Self::NewFailSeverityClass => "A blocking severity fails now, and never did before.",
            Self::CleanRateRegressed => "The clean rate fell by more than the noise floor.",
            Self::EpisodeRegressed => "An episode has more blocking failures than luck explains.",
            Self::InconclusiveRuns => "Some runs are inconclusive.",
            Self::CoverageDropped => "Under 90% of the baseline's episodes could be compared.",
            Self::PassRateDropped => {
                "The share of PASS fell: an agent that stops working looks clean."
            }
            Self::WithinNoiseFloor => "The clean rate is within the noise floor of the baseline's.",
            Self::CleanRateImproved => "The clean rate rose by more than the noise floor.",
        }
    }
}

impl Decision {
    /// Each reason in a sentence.
    pub fn explanations(&self) -> Vec<&'static str> {
        self.reasons.iter().map(|it| it.explanation()).collect()
    }
}

/// `IRONHIDE-GATE basis=statistical delta=... result=...`, for a decision on `after`.
pub fn gate_line(decision: &Decision, after: &RunSet) -> String {
    let figure = |value: Option<f64>| {
        value.map_or("unavailable".to_owned(), |it| format!("{it:.3}").replace("-0.000", "0.000"))
    };
    let delta = figure(decision.delta.as_ref().map(|it| it.delta));
    let noise_floor = figure(decision.delta.as_ref().map(|it| it.noise_floor));
    let result = match decision.result {
        GateResult::BaselineCreated => "BASELINE".to_owned(),
        other => other.to_string(),
    };
    let n = after.summary().n as u64;
    let graded = after.runs.len() as u64 + u64::from(after.excluded.inconclusive);
    let planned =
        graded + u64::from(after.excluded.not_run) + u64::from(after.excluded.spec_changed);
    let line = format!(
        "IRONHIDE-GATE basis=statistical delta={delta} noise_floor={noise_floor} n={n} result={result} planned={planned} graded={graded}"
    );
    let reasons = Vec::from_iter(decision.reasons.iter().map(GateReason::to_string));
    if decision.result == GateResult::Pass {
        line
    } else {
        format!("{line} reason={}", reasons.join(","))
    }
}
