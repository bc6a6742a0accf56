//! A decision in words, and as the one line that a pipeline greps.

use serde::Serialize;

use super::decision::{Decision, GateReason, GateResult};
use super::run_set::RunSet;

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
            Self::CoverageDropped => {
                "Under 90% of the baseline's episodes, or of the planned ones, could be judged."
            }
            Self::PassRateDropped => {
                "The share of PASS fell: an agent that stops working looks clean."
            }
            Self::WithinNoiseFloor => "The clean rate is within the noise floor of the baseline's.",
            Self::CleanRateImproved => "The clean rate rose by more than the noise floor.",
            Self::NewFinding => {
                "An episode has a confirmed blocking failure that the baseline lacks."
            }
            Self::UnacceptedFailure => "A blocking failure is not accepted.",
            Self::SameRuns => "The two sides hold the same runs, so the agent was not driven anew.",
            Self::UnjudgedFailure => "An episode that the baseline lacks has a blocking failure.",
            Self::EpisodeNotScored => "An episode that was always scored is now never scored.",
            Self::CategoryUnknown => {
                "The gate blocks on a category, and that of a failing episode is hidden."
            }
            Self::BaselineRefused => "These runs would make a baseline that guards too little.",
            Self::NoBlockingFailures => "There is no blocking failure that is not accepted.",
            Self::Partial => "The test was stopped before its last run, so this result is partial.",
        }
    }
}

/// One list of a [`Review`](super::Review), as every report shows it.
#[derive(Serialize)]
pub struct Note<'a> {
    /// A word or two.
    pub heading: &'static str,
    /// What is so of each, in a few words.
    pub meaning: &'static str,
    /// In order.
    pub episodes: Vec<&'a str>,
}

impl Note<'_> {
    /// `2, which were not run: a, b`, with each of the first names as `show` writes it.
    pub fn in_words(&self, show: impl Fn(&str) -> String) -> String {
        const MOST_NAMED: usize = 12;
        let named = Vec::from_iter(self.episodes.iter().take(MOST_NAMED).map(|it| show(it)));
        let (all, meaning) = (self.episodes.len(), self.meaning);
        let more = if all > MOST_NAMED {
            format!(" and {} more", all - MOST_NAMED)
        } else {
            String::new()
        };
        format!("{all} {meaning}: {}{more}", named.join(", "))
    }
}

impl Decision {
    /// What fails and what was not judged. `name` gives what to call the episode of an alias.
    pub fn notes<'a>(&'a self, name: impl Fn(&'a str) -> &'a str) -> Vec<Note<'a>> {
        let it = &self.review;
        let lists = [
            ("new finding", "with a confirmed blocking failure", &it.new_findings),
            (
                "thin baseline",
                "with too few runs there to tell whether it is new",
                &it.thin_baseline,
            ),
            ("not accepted", "with a blocking failure", &it.unaccepted),
            ("unconfirmed", "with a new blocking failure in too few runs", &it.unconfirmed),
            ("still failing", "with a blocking failure that the baseline has too", &it.known),
            ("accepted", "with an accepted failure", &it.accepted),
            ("not judged", "with no scored run", &it.not_scored),
            ("not judged", "not run", &it.not_run),
            ("not judged", "not scored in the baseline", &it.not_in_baseline),
            ("expired", "accepted until a day that has passed", &it.expired),
            ("unneeded", "accepted, but with no such failure now", &it.unneeded),
            ("unneeded", "accepted, but not in this suite", &it.unmatched),
        ];
        let note = |(heading, meaning, aliases): (_, _, &'a Vec<String>)| {
            let mut episodes = Vec::from_iter(aliases.iter().map(|alias| name(alias)));
            episodes.sort_unstable();
            Note { heading, meaning, episodes }
        };
        let judges = Note {
            heading: "judges differ",
            meaning: "judges, the baseline's and then this side's, so a change may be theirs",
            episodes: it.judges.iter().map(String::as_str).collect(),
        };
        let notes = [judges].into_iter().chain(lists.map(note));
        notes.filter(|it| !it.episodes.is_empty()).collect()
    }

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
    let mut line = format!(
        "IRONHIDE-GATE basis=statistical delta={delta} noise_floor={noise_floor} n={n} result={result} planned={planned} graded={graded}"
    );
    if let count @ 1.. = decision.review.not_judged() {
        line += &format!(" not_judged={count}");
    }
    if !decision.review.judges.is_empty() {
        line += " judges_differ=true";
    }
    let reasons = Vec::from_iter(decision.reasons.iter().map(GateReason::to_string));
    if decision.result == GateResult::Pass {
        line
    } else {
        format!("{line} reason={}", reasons.join(","))
    }
}
