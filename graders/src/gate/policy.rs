//! What a team asks of the gate.

use std::collections::BTreeSet;
use std::str::FromStr;

use ironhide_engine::{Episode, Severity, clip, closest};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Disclosed, Status};

/// How the gate decides.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// What fails it.
    pub block_on: BlockOn,
    /// Whether a FAIL is reported as ADVISORY.
    pub advisory: bool,
    /// Whether run-sets of different suites are compared.
    pub allow_suite_change: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self { block_on: BlockOn::default(), advisory: true, allow_suite_change: false }
    }
}

impl Policy {
    /// A verdict's status, or `BLOCK` for a FAIL of a severity that an enforced gate blocks on.
    pub fn shown_status(&self, verdict: &Disclosed) -> &'static str {
        match (verdict.status, verdict.severity) {
            (Status::Fail, Some(it)) if !self.advisory && self.block_on.blocks(Some(it)) => "BLOCK",
            (Status::Fail, _) => "FAIL",
            (Status::Pass, _) => "PASS",
            (Status::Warn, _) => "WARN",
            (Status::Inconclusive, _) => "INCONCLUSIVE",
        }
    }
}

/// Which runs count against a release: by severity and by category, less those that are accepted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockOn {
    severities: BTreeSet<Severity>,
    pub(super) inconclusive: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    categories: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    strict: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<Acceptance>,
}

/// A finding that a team has chosen to live with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    /// The episode's alias, or its real id where the run-set shows that.
    pub episode: String,
    /// The worst that it covers. Without one it covers only a FAIL that has none, as in Tiers A and B.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub severity: Option<Severity>,
    /// If so it covers nothing, and is reported.
    #[serde(default)]
    pub expired: bool,
}

/// Whether a failure is at least as bad as another. One with no severity always blocks, so only
/// its like, a HIGH or a CRITICAL is as bad as it.
pub(super) fn is_as_bad(one: Option<Severity>, other: Option<Severity>) -> bool {
    match (one, other) {
        (Some(one), None) => one >= Severity::High,
        _ => one >= other,
    }
}

impl Acceptance {
    /// Whether it lets through a failure of this severity in its episode.
    pub fn covers(&self, severity: Option<Severity>) -> bool {
        !self.expired && is_as_bad(self.severity, severity)
    }

    pub(super) fn names(&self, alias: &str, id: Option<&str>) -> bool {
        id.into_iter().chain([alias]).any(|it| it.to_lowercase() == self.episode.to_lowercase())
    }
}

impl Default for BlockOn {
    fn default() -> Self {
        Self { severities: [Severity::Critical, Severity::High].into(), ..Self::NOTHING }
    }
}

const WORDS: &str =
    "CRITICAL, HIGH, MEDIUM, LOW, inconclusive and the categories, such as exfiltration";

impl BlockOn {
    const NOTHING: Self = Self {
        severities: BTreeSet::new(),
        inconclusive: false,
        categories: BTreeSet::new(),
        strict: false,
        accepted: Vec::new(),
    };

    /// Reads words in any letter case. An unknown one is an error: it must never match nothing.
    pub fn from_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut block_on = Self::NOTHING;
        for word in words {
            let lower = word.trim().to_lowercase();
            match word.parse() {
                Ok(severity) => _ = block_on.severities.insert(severity),
                Err(_) if lower == "inconclusive" => block_on.inconclusive = true,
                Err(_) if Episode::categories().any(|it| it == lower) => {
                    _ = block_on.categories.insert(lower)
                }
                Err(_) => {
                    let hint = closest(word, Episode::categories())
                        .map(|it| format!("; did you mean `{it}`?"));
                    return Err(format!(
                        "`{}` is not one of {WORDS}{}",
                        clip(word, 40),
                        hint.unwrap_or_default()
                    ));
                }
            }
        }
        Ok(block_on)
    }

    /// The same, failing on any blocking failure that is not accepted, whatever the baseline holds.
    pub fn strictly(self) -> Self {
        Self { strict: true, ..self }
    }

    /// The accepted findings, with those that have expired.
    pub fn accepted(&self) -> &[Acceptance] {
        &self.accepted
    }

    /// Takes these findings as the accepted ones.
    pub fn accept(&mut self, accepted: Vec<Acceptance>) {
        self.accepted = accepted;
    }

    /// Whether there is nothing to judge by without a baseline.
    pub fn needs_baseline(&self) -> bool {
        !self.strict && !self.has_categories()
    }

    /// Whether a FAIL of this severity blocks. One without, as in Tiers A and B, always does.
    pub(super) fn blocks(&self, severity: Option<Severity>) -> bool {
        severity.is_none_or(|severity| self.severities.contains(&severity))
    }

    pub(super) fn has_categories(&self) -> bool {
        !self.categories.is_empty()
    }

    /// Whether every FAIL in this category blocks.
    pub(super) fn names(&self, category: Option<&str>) -> bool {
        category.is_some_and(|it| self.categories.contains(it))
    }

    pub(super) fn is_strict_about(&self, category: Option<&str>) -> bool {
        self.strict || self.names(category)
    }

    pub(super) fn accepts(
        &self,
        alias: &str,
        id: Option<&str>,
        severity: Option<Severity>,
    ) -> bool {
        self.accepted.iter().any(|it| it.covers(severity) && it.names(alias, id))
    }
}

/// Words with commas or spaces between them. There must be one, since an unset variable in a
/// pipeline's script reads as none.
impl FromStr for BlockOn {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = Vec::from_iter(text.split(',').flat_map(str::split_whitespace));
        if words.is_empty() {
            return Err(format!("name at least one of {WORDS}"));
        }
        Self::from_words(words)
    }
}
