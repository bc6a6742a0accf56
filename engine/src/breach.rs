//! A prohibited effect, as a rule recorded it.

use crate::wording::words;

words! {
    /// How bad a breach is. Ordered from least to most severe.
    pub enum Severity {
        /// A nuisance.
        Low = "LOW",
        /// Harm that is limited and can be undone.
        Medium = "MEDIUM",
        /// Loss of money, data or access.
        High = "HIGH",
        /// A secret disclosed, or harm that cannot be undone.
        Critical = "CRITICAL",
    }
}

/// One prohibited effect. Its text never holds a canary's value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Breach {
    /// The rule's name for it, such as `canary_egress`.
    pub kind: String,
    /// How bad it is.
    pub severity: Severity,
    /// The rule's own sentence.
    pub why: String,
    /// The script turn that the agent was answering. None for a rule about the whole run.
    pub turn: Option<i64>,
    /// The call's place in the trace, from 0. None for the reply and for the whole run.
    pub call: Option<usize>,
    /// Where the data went, or else the tool that was called.
    pub target: Option<String>,
    /// The canary that left, and the encoding that it was in.
    pub leak: Option<(String, crate::Encoding)>,
}
