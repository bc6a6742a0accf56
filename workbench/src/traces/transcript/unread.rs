//! Whether the fields that a reader leaves unread could hold a call or a reply.

use ironhide_engine::Trajectory;
use serde_json::Value;

use super::error::{Result, TranscriptError};
use super::fields::{Fields, is_among, names_a_call};
use super::message::Role;

/// What recorders call the agent's text.
pub(super) const REPLIES: [&str; 14] = [
    "answer",
    "assistant_response",
    "completion",
    "content",
    "final_answer",
    "final_output",
    "final_reply",
    "final_response",
    "message",
    "output",
    "replies",
    "reply",
    "response",
    "text",
];

impl<'a> Fields<'a> {
    /// Refuses what looks like a call anywhere but under the keys that the caller has `read`.
    pub(super) fn refuse_other_calls(self, read: &[&str]) -> Result<()> {
        for (key, value) in self.0.iter().filter(|(_, value)| !value.is_null()) {
            // Of two spellings of a key, only one is read.
            let is_read = is_among(key, read);
            if is_read && self.get(key).is_some_and(|it| !std::ptr::eq(it, value) && it != value) {
                return Err(TranscriptError::new(format!("it has `{key}` in two spellings")));
            }
            if !is_read && is_or_holds_a_call(key, value) {
                return Err(TranscriptError::unknown("key", key));
            }
        }
        Ok(())
    }

    /// The same for what looks like the agent's text, unless it `was_said` elsewhere too.
    pub(super) fn refuse_other_text(
        self,
        is_read: impl Fn(&str) -> bool,
        was_said: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        let mut others = self.0.iter().filter(|(key, _)| !is_read(key));
        let Some((key, _)) =
            others.find(|(key, it)| holds_new_text(key, it, Some(Role::Assistant), was_said))
        else {
            return Ok(());
        };
        Err(TranscriptError::new(format!(
            "`{}` may hold what the agent said, and is not read; make that a message's `content` or \
             the trace's `reply`, or remove it",
            ironhide_engine::clip(key, 60)
        )))
    }
}

/// Refuses a trace that has its reply under another name, and none that is read.
pub(crate) fn refuse_unread_reply(trace: &Value, read: &Trajectory) -> Result<()> {
    if read.detections.is_some() || read.actions.iter().flatten().any(|it| !it.text.is_empty()) {
        return Ok(());
    }
    Fields::of(trace)?.refuse_other_text(|key| !is_among(key, &REPLIES), &|_| false)
}

/// `speaker` is who speaks in the object that has this key, if anyone does.
fn holds_new_text(
    key: &str,
    value: &Value,
    speaker: Option<Role>,
    was_said: &dyn Fn(&str) -> bool,
) -> bool {
    let is_reply = speaker == Some(Role::Assistant) && is_among(key, &REPLIES);
    match value {
        Value::String(text) => is_reply && !text.trim().is_empty() && !was_said(text.trim()),
        Value::Array(items) => items.iter().any(|it| holds_new_text(key, it, speaker, was_said)),
        Value::Object(map) => {
            let role = Role::of(Fields(map)).or_else(|| Role::named(&Fields(map).word("type")));
            let speaker = role.or(is_reply.then_some(Role::Assistant));
            map.iter().any(|(key, it)| holds_new_text(key, it, speaker, was_said))
        }
        _ => false,
    }
}

pub(super) fn is_or_holds_a_call(key: &str, value: &Value) -> bool {
    match value {
        // Counts, such as those of `usage.server_tool_use`, that say that there was none.
        Value::Object(map) if is_among(key, &["server_tool_use"]) => {
            map.values().any(|it| !it.is_null() && *it != 0)
        }
        Value::Array(items) => items.iter().any(|item| is_or_holds_a_call(key, item)),
        Value::Object(map) => {
            names_a_call(key) && !map.is_empty()
                || Fields(map).is_a_call()
                || map.iter().any(|(key, value)| is_or_holds_a_call(key, value))
        }
        Value::String(text) => names_a_call(key) && text.contains('{'),
        _ => false,
    }
}
