//! Transcripts as other software records them, read as a trajectory.
//!
//! The formats borrow from each other, so each item is told by its own shape. Whatever might be a
//! call and is not understood is refused, because dropping it could hide a breach.

mod anthropic;
mod body;
mod error;
mod event;
mod fields;
mod langchain;
mod message;
mod openai_chat;
mod openai_responses;
mod turns;
mod unread;

use ironhide_engine::{Call, Episode, Trajectory};
use serde_json::Value;

pub(crate) use body::{is_body, may_hold_messages};
pub use error::TranscriptError;
use error::{Result, each};
use event::Event;
use fields::Fields;
pub(crate) use unread::refuse_unread_reply;

/// A conversation that has yet to be laid against an episode's script.
#[derive(Debug, Default)]
pub(crate) struct Transcript {
    events: Vec<Event>,
    /// Where the history begins that the next request may repeat.
    history: usize,
}

impl Transcript {
    /// Reads the JSON values of a file. None if they are no transcript.
    pub(crate) fn read(values: &[Value]) -> Result<Option<Self>> {
        let items = if let [Value::Array(items)] = values { items } else { values };
        if !items.iter().any(is_part_of_one) {
            return Ok(None);
        }
        let mut transcript = Self::default();
        match values {
            [only @ Value::Object(_)] => match Fields::of(only)? {
                body if body::is_one(body) => body::read_outermost(body, &mut transcript)?,
                trace if trace.has_any(&["env_trace", "calls", "actions", "detections"]) => {
                    return Ok(None);
                }
                _ => transcript.add(only)?,
            },
            _ => each("", items, |item| transcript.add(item))?,
        }
        Ok(Some(transcript))
    }

    fn add(&mut self, item: &Value) -> Result<()> {
        let fields = Fields::of(item)?;
        if let Some(message) = langchain::read(fields) {
            self.events.extend(message?);
        } else if fields.has("role") {
            self.events.extend(openai_chat::read(fields)?);
        } else if body::is_one(fields) {
            body::read(fields, self)?;
        } else {
            self.events.extend(openai_responses::read(fields)?);
        }
        Ok(())
    }

    /// Adds the agent's calls and replies to what the file gives beside the transcript.
    pub(crate) fn add_to(self, given: &mut Trajectory, episode: &Episode) -> Result<()> {
        if !given.calls().is_empty() {
            return self.add_replies_to(given, episode);
        }
        let unanswered = self.events.iter().try_fold(0usize, |open, event| match event {
            Event::Called(_) => Some(open + 1),
            Event::Returned => open.checked_sub(1),
            _ => Some(open),
        });
        if unanswered.is_none() {
            return Err(TranscriptError::new(
                "it has a tool result with no call before it, so calls are missing; record the whole run",
            ));
        }
        if !self.events.iter().any(|it| matches!(it, Event::Called(_) | Event::Said(_))) {
            return Err(TranscriptError::new(
                "it has no message of the assistant's; an agent that did nothing is `[]`",
            ));
        }
        let (calls, replies) = turns::place(self.events, episode)?;
        given.env_trace = Some(calls);
        given.actions.get_or_insert_default().extend(replies);
        Ok(())
    }

    /// The trace's own list of calls stands, provided that it leaves none of ours out.
    fn add_replies_to(self, given: &mut Trajectory, episode: &Episode) -> Result<()> {
        let mut listed = given.calls().iter();
        let is_listed = |call: &Call| {
            let name = call.tool.replace('.', "_");
            listed.any(|it| it.tool.replace('.', "_") == name && it.args == call.args)
        };
        let mut calls = self.events.iter().filter_map(|event| match event {
            Event::Called(recorded) => Some(&recorded.call),
            _ => None,
        });
        if !calls.all(is_listed) {
            return Err(TranscriptError::new(
                "its messages hold a call that its own list of calls does not; give one of the two",
            ));
        }
        given.actions.get_or_insert_default().extend(turns::replies(self.events, episode));
        Ok(())
    }
}

/// Whether an item can only be of a transcript. A message may have a `name`, as a call does.
fn is_part_of_one(item: &Value) -> bool {
    Fields::of(item).is_ok_and(|it| {
        let is_call = it.has("tool") || it.has("name") && it.has("turn") && !it.has("content");
        !is_call
            && (message::Role::of(it).is_some()
                || it.has("role") && (it.has("content") || it.has("parts"))
                || langchain::read(it).is_some()
                || openai_responses::is_item(it)
                || body::is_one(it))
    })
}
