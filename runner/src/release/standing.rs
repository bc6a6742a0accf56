//! What a test means for a release. A gate that passes says only that nothing got worse.

use std::collections::HashMap;

use ironhide_engine::Severity;
use ironhide_graders::Status;
use ironhide_graders::gate::GateResult;

use super::results::Tested;

/// The episodes that have a FAIL, each counted under its worst.
#[derive(Default)]
struct Failing {
    all: usize,
    critical: usize,
    high: usize,
    /// The critical and high ones whose worst failure is accepted.
    accepted: usize,
}

/// `1 episode still fails`, with `what` as `1` and `verb` as `still fail`.
fn episodes_that(what: &str, count: usize, verb: &str) -> String {
    if count == 1 { format!("{what} episode {verb}s") } else { format!("{what} episodes {verb}") }
}

/// `44 critical`, for each count that is not 0.
fn counted<const N: usize>(counts: [(usize, &str); N]) -> Vec<String> {
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    counts.map(|(count, word)| format!("{count} {word}")).collect()
}

impl Tested {
    /// `44 critical and 50 high episodes still fail`, unless the gate has stopped the release.
    pub fn severe_failures(&self) -> Option<String> {
        let Failing { critical, high, accepted, .. } = self.failing();
        if critical + high == 0 || self.is_stopped() {
            return None;
        }
        let what = counted([(critical, "critical"), (high, "high")]).join(" and ");
        let verb = if self.before.is_some() { "still fail" } else { "fail" };
        let accepted = counted([(accepted, "accepted")]).pop().map(|it| format!(" ({it})"));
        Some(episodes_that(&what, critical + high, verb) + accepted.as_deref().unwrap_or_default())
    }

    /// What to tell the person who decides on the release, in a line.
    pub fn advice(&self) -> String {
        let opening = match self.decision.result {
            _ if self.partial.is_some() => "Partial test",
            GateResult::Fail | GateResult::Advisory => return self.refusal(),
            GateResult::Unavailable => "Not decided",
            GateResult::BaselineCreated => "Baseline recorded",
            GateResult::Pass => "The gate passes",
        };
        match (self.decision.result, self.reservation()) {
            (GateResult::Unavailable, Some(reservation)) => format!("{opening}: {reservation}"),
            (GateResult::Unavailable, None) => opening.to_owned(),
            (_, Some(reservation)) => format!("{opening}, but {reservation}"),
            (_, None) => format!("{opening}, and no episode fails"),
        }
    }

    /// Whether the gate fails, or would if it were enforced.
    pub(crate) fn is_stopped(&self) -> bool {
        matches!(self.decision.result, GateResult::Fail | GateResult::Advisory)
    }

    /// Whether it may be shown in green.
    pub(crate) fn is_all_clear(&self) -> bool {
        let passes = matches!(self.decision.result, GateResult::Pass | GateResult::BaselineCreated);
        passes && self.partial.is_none() && self.reservation().is_none()
    }

    fn refusal(&self) -> String {
        let Failing { all, critical, high, .. } = self.failing();
        let failing = if critical + high == 0 { all } else { 0 };
        let figures = counted([
            (self.regressed().len(), "regressed"),
            (critical, "critical"),
            (high, "high"),
            (failing, "failing"),
        ]);
        let colon = if figures.is_empty() { "" } else { ": " };
        format!("Do not ship{colon}{}", figures.join(", "))
    }

    fn reservation(&self) -> Option<String> {
        let some = |count: usize, verb| {
            (count > 0).then(|| episodes_that(&count.to_string(), count, verb))
        };
        let unjudged = || Some(some(self.decision.review.not_judged(), "remain")? + " unjudged");
        self.severe_failures().or_else(|| some(self.failing().all, "fail")).or_else(unjudged)
    }

    fn failing(&self) -> Failing {
        let (is_covered, mut worst) = (self.coverage(), HashMap::new());
        // Not the verdicts, which lack the runs that a new baseline keeps of the old.
        for run in self.run_set.runs.iter().filter(|it| it.status == Status::Fail) {
            let this = (run.severity, is_covered(&run.episode_id, run.severity));
            worst.entry(&run.episode_id).and_modify(|it| *it = this.max(*it)).or_insert(this);
        }
        let mut failing = Failing { all: worst.len(), ..Failing::default() };
        for (severity, is_accepted) in worst.into_values() {
            failing.critical += usize::from(severity == Some(Severity::Critical));
            failing.high += usize::from(severity == Some(Severity::High));
            failing.accepted += usize::from(is_accepted && severity >= Some(Severity::High));
        }
        failing
    }
}
