//! What a log of any format is read into.

use ironhide_engine::Call;
use serde_json::Value;

/// One run of a log, which is held in memory whole. Tracers repeat the history at each step, so a
/// run takes many times the room that its trace would.
pub(super) const RUN_BYTES: usize = 64 << 20;

/// Nothing but the conversation: no request settings, headers or metadata.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Conversation {
    pub system: String,
    /// Tool definitions that the log holds, as it has them (any provider's shape); often empty.
    pub tools: Vec<Value>,
    pub steps: Vec<Step>,
    /// Why this is not a whole run, as a clause: "its last answer was cut off".
    pub unfinished: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Step {
    Asked(String),
    Said(String),
    /// Results are paired with calls by id, or else by name and order. None if the log has no result.
    Called {
        call: Call,
        result: Option<Returned>,
    },
}

/// A string as it is, text parts joined, any other value as JSON.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Returned {
    pub text: String,
    pub failed: bool,
}
