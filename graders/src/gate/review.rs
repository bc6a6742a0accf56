//! What the gate made of each episode that it cannot simply call clean.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::comparison::{Comparison, Pair};
use super::policy::{Acceptance, BlockOn};

/// Episodes by alias, under what the gate made of them. An empty list is left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Review {
    /// A blocking failure is confirmed, and the baseline has none as bad.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_findings: Vec<String>,
    /// Those of them that have too few runs in the baseline to show that the failure is new.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thin_baseline: Vec<String>,
    /// A blocking failure is not accepted, under `strict` or in a category of `block_on`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unaccepted: Vec<String>,
    /// The baseline has no blocking failure as bad, but this one came too seldom to be confirmed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unconfirmed: Vec<String>,
    /// The baseline has a blocking failure as bad.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub known: Vec<String>,
    /// A failure is accepted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
    /// Not judged: it was run, and no run was scored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_scored: Vec<String>,
    /// Not judged: it is in the suite or in the baseline, and was not run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_run: Vec<String>,
    /// Not judged: the baseline has no scored run of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_in_baseline: Vec<String>,
    /// Accepted findings that are past their date, as they were written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expired: Vec<String>,
    /// Those whose episode was scored, and had no failure to cover.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unneeded: Vec<String>,
    /// Those that name no episode on either side.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
    /// The baseline's judge and then the present one, if they differ. `none` stands for no judge.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub judges: Vec<String>,
}

/// What the later runs are held against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standard {
    Baseline,
    /// An episode needs no runs in a baseline to be judged.
    NoFailures,
    /// They are to be the baseline.
    Nothing,
}

impl Review {
    pub(super) fn of(comparison: &Comparison<'_>, block_on: &BlockOn, standard: Standard) -> Self {
        let all = |holds: &dyn Fn(&Pair<'_>) -> bool| comparison.aliases_where(holds);
        let gated = |holds: &dyn Fn(&Pair<'_>) -> bool| {
            all(&|it| standard != Standard::Nothing && holds(it))
        };
        let lenient = |holds: &dyn Fn(&Pair<'_>) -> bool| {
            gated(&|it| !it.is_strict && it.new.blocking().hits > 0 && holds(it))
        };
        let entries = |holds: &dyn Fn(&Acceptance, Option<&Pair<'_>>) -> bool| {
            let pair = |entry: &Acceptance| {
                comparison
                    .episodes
                    .iter()
                    .find(|(alias, it)| entry.names(alias, it.id))
                    .map(|it| it.1)
            };
            let chosen = block_on.accepted().iter().filter(|entry| holds(entry, pair(entry)));
            chosen.map(|entry| entry.episode.clone()).collect()
        };
        Self {
            new_findings: lenient(&|it| it.is_confirmed()),
            thin_baseline: lenient(&|it| it.is_confirmed() && it.has_thin_baseline()),
            unaccepted: gated(&|it| it.is_strict && it.new.blocking().hits > 0),
            unconfirmed: lenient(&|it| it.novel().hits > 0 && !it.is_confirmed()),
            known: lenient(&|it| it.novel().hits == 0),
            accepted: gated(&|it| it.new.accepted > 0),
            not_scored: all(&|it| it.new.runs() > 0 && it.new.scored() == 0),
            not_run: all(&|it| it.new.runs() == 0 && (it.is_listed || it.old.scored() > 0)),
            not_in_baseline: all(&|it| {
                standard == Standard::Baseline && it.new.scored() > 0 && it.old.scored() == 0
            }),
            expired: entries(&|entry, _| entry.expired),
            unneeded: entries(&|entry, pair| {
                !entry.expired && pair.is_some_and(|it| it.new.scored() > 0 && it.new.failed == 0)
            }),
            unmatched: entries(&|entry, pair| !entry.expired && pair.is_none()),
            judges: Vec::new(),
        }
    }

    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// How many episodes were not judged.
    pub fn not_judged(&self) -> usize {
        self.not_scored.len() + self.not_run.len() + self.not_in_baseline.len()
    }
}
