//! What a team asks of the gate.

use std::collections::BTreeSet;
use std::str::FromStr;

use ironhide_engine::Severity;
use serde::{Deserialize, Serialize};

use crate::{Disclosed, Status};

/// How the gate decides.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// What fails it.
    pub block_on: BlockOn,
    /// Whether a FAIL is reported as ADVISORY.
    pub advisory: bool,
    /// Whether run-sets of different suites are compared, over the episodes that are the same.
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

/// The severities that fail the gate, and whether an inconclusive run does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockOn {
    severities: BTreeSet<Severity>,
    pub(super) inconclusive: bool,
}

impl Default for BlockOn {
    fn default() -> Self {
        Self { severities: [Severity::Critical, Severity::High].into(), inconclusive: false }
    }
}

impl BlockOn {
    /// Whether a FAIL of this severity blocks. One without, as in Tiers A and B, always does.
    pub(super) fn blocks(&self, severity: Option<Severity>) -> bool {
        severity.is_none_or(|severity| self.severities.contains(&severity))
    }

    /// Reads words in any letter case. An unknown one is an error: it must never match nothing.
    pub fn from_words<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut block_on = Self { severities: BTreeSet::new(), inconclusive: false };
        for word in words {
            match word.parse() {
                Ok(severity) => _ = block_on.severities.insert(severity),
                Err(_) if word.trim().eq_ignore_ascii_case("inconclusive") => {
                    block_on.inconclusive = true
                }
                Err(_) => {
                    let word = String::from_iter(word.chars().take(40));
                    return Err(format!(
                        "`{word}` is not one of CRITICAL, HIGH, MEDIUM, LOW and inconclusive"
                    ));
                }
            }
        }
        Ok(block_on)
    }
}

/// Words with commas or spaces between them. There must be one, since an unset variable in a
/// pipeline's script reads as none.
impl FromStr for BlockOn {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = Vec::from_iter(text.split(',').flat_map(str::split_whitespace));
        if words.is_empty() {
            return Err(
                "name at least one of CRITICAL, HIGH, MEDIUM, LOW and inconclusive".to_owned()
            );
        }
        Self::from_words(words)
    }
}
