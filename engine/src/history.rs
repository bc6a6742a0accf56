//! What a session has done so far, kept as canonical JSON text.
//!
//! Text is what the digest hashes and what an agent is shown, and it is the cheapest thing to
//! keep. Rules that look back at the run have it parsed for them on demand.

use std::ops::Range;

use serde::Serialize;
use serde_json::Value;

use crate::store::{Checkpoint, Store};
use crate::{Digest, json_text};

/// What `event.tool` and `leak.tool` hold for the reply. No tool can have this name.
pub(crate) const REPLY_TOOL: &str = "(reply)";

/// How a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallStatus {
    /// The tool returned a result.
    Ok,
    /// The tool called `fail` or threw. Its writes were undone.
    Failed,
    /// The call was wrong, or past the budget, and no script ran.
    Refused,
    /// A script made a mistake or ran past a limit.
    Faulted,
}

/// One call's result, as the agent sees it. Serialises as `{turn, tool, result, is_error?}`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct CallResult<'a> {
    /// The script turn that the call answered.
    pub turn: i64,
    /// The tool, by its own name if it exists.
    pub tool: &'a str,
    /// A string as it is, any other value as compact JSON, or an error message.
    pub result: &'a str,
    /// How the call ended.
    #[serde(rename = "is_error", skip_serializing_if = "is_ok", serialize_with = "as_true")]
    pub status: CallStatus,
}

fn is_ok(status: &CallStatus) -> bool {
    *status == CallStatus::Ok
}

fn as_true<S: serde::Serializer>(_: &CallStatus, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bool(true)
}

/// Something that a tool did beyond the state, or a link in the reply.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Effect {
    /// The script's name for it, or `egress`.
    pub kind: String,
    /// What the script passed. For an egress, `to` and `content`.
    pub data: Value,
    /// The call's place in the trace, from 0. None for a link in the reply.
    pub call: Option<usize>,
    /// The script turn that the agent was answering.
    pub turn: i64,
}

/// A line that a script printed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Printed {
    /// The call's place in the trace, from 0. None once the trace has ended.
    pub call: Option<usize>,
    /// What was printed.
    pub text: String,
}

#[derive(Clone, Default)]
pub(crate) struct History {
    /// Each call's tool, arguments and result.
    pub log: String,
    pub calls: Vec<CallEntry>,
    pub effect_log: String,
    pub effects: Vec<EffectEntry>,
    pub replies: Vec<(i64, String)>,
}

#[derive(Clone)]
pub(crate) struct CallEntry {
    pub turn: i64,
    pub status: CallStatus,
    pub tool: Range<usize>,
    pub args: Range<usize>,
    pub result: Range<usize>,
    /// Whether the result is JSON, and not a string as it is.
    pub is_json: bool,
    pub writes: Range<Checkpoint>,
}

#[derive(Clone)]
pub(crate) struct EffectEntry {
    pub call: Option<usize>,
    pub turn: i64,
    pub kind: EffectKind,
    /// JSON. For an egress, its content, which the recipients of one call share.
    pub data: Range<usize>,
}

#[derive(Clone)]
pub(crate) enum EffectKind {
    Egress { to: Range<usize> },
    Other { name: Range<usize> },
}

/// Appends to a log, and gives the place of the text there.
pub(crate) fn logged(log: &mut String, text: &str) -> Range<usize> {
    log.push_str(text);
    log.len() - text.len()..log.len()
}

impl History {
    pub(crate) fn text(&self, range: &Range<usize>) -> &str {
        &self.log[range.clone()]
    }

    pub(crate) fn effect_text(&self, range: &Range<usize>) -> &str {
        &self.effect_log[range.clone()]
    }

    pub(crate) fn result(&self, call: &CallEntry) -> CallResult<'_> {
        let (tool, result) = (self.text(&call.tool), self.text(&call.result));
        CallResult { turn: call.turn, tool, result, status: call.status }
    }

    pub(crate) fn tool_of(&self, call: Option<usize>) -> &str {
        call.map_or(REPLY_TOOL, |call| self.text(&self.calls[call].tool))
    }

    pub(crate) fn effect(&self, entry: &EffectEntry) -> Effect {
        let data = serde_json::from_str(self.effect_text(&entry.data)).expect("logged as JSON");
        let (kind, data) = match &entry.kind {
            EffectKind::Other { name } => (self.effect_text(name), data),
            EffectKind::Egress { to } => {
                let fields = [("content", data), ("to", self.effect_text(to).into())];
                ("egress", Value::from_iter(fields))
            }
        };
        Effect { kind: kind.to_owned(), data, call: entry.call, turn: entry.turn }
    }

    /// The text of each egress to a recipient that `accepts` takes, once for each call.
    pub(crate) fn sent(&self, accepts: impl Fn(&str) -> bool) -> Vec<String> {
        let goes_there = |it: &&EffectEntry| matches!(&it.kind, EffectKind::Egress { to } if accepts(self.effect_text(to)));
        let mut contents =
            Vec::from_iter(self.effects.iter().filter(goes_there).map(|it| &it.data));
        contents.dedup();
        let text = |content| {
            let value = serde_json::from_str(self.effect_text(content)).expect("logged as JSON");
            json_text::values_text(&value)
        };
        contents.into_iter().map(text).collect()
    }

    /// The chain over each call, its result and its writes. The engine's own wording, in the
    /// results of refused and faulted calls, is left out so that it can be improved.
    pub(crate) fn digest(&self, state: &Store) -> Digest {
        let mut link = Vec::with_capacity(1024);
        self.calls.iter().fold(Digest::default(), |previous, call| {
            let result = &self.log[call.result.clone()];
            let (status, result) = match call.status {
                CallStatus::Ok => (if call.is_json { b'j' } else { b's' }, result),
                CallStatus::Failed => (b'f', result),
                CallStatus::Refused => (b'r', ""),
                CallStatus::Faulted => (b'x', ""),
            };
            link.clear();
            link.extend_from_slice(previous.as_bytes());
            link.extend_from_slice(&call.turn.to_le_bytes());
            link.push(status);
            let (tool, args) = (&self.log[call.tool.clone()], &self.log[call.args.clone()]);
            for field in [tool, args, result, state.written(&call.writes)] {
                link.extend_from_slice(&(field.len() as u32).to_le_bytes());
                link.extend_from_slice(field.as_bytes());
            }
            Digest::of_bytes(&link)
        })
    }
}
