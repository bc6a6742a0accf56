//! Transcripts as other software records them, read as a trajectory.
//!
//! The formats borrow from each other, so each item is told by its own shape. Whatever might be a
//! call and is not understood is refused, because dropping it could hide a breach.

mod anthropic;
mod body;
mod fields;
mod langchain;
mod message;
mod openai_chat;
mod openai_responses;
mod problem;
mod turns;

use ironhide_engine::{Call, Episode, Trajectory};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) use body::{is_body, may_hold_messages};
use fields::Fields;
pub use problem::TranscriptError;

type Result<T> = std::result::Result<T, TranscriptError>;

/// Where the one object that holds a transcript may also list calls, as any trace does.
const TRACE_CALLS: [&str; 3] = ["env_trace", "tool_calls", "calls"];

/// What matters of a conversation, in any format.
#[derive(Debug, Clone, PartialEq)]
enum Event {
    /// The agent was told this.
    Asked(String),
    /// The agent said this, which is empty if it answered with nothing.
    Said(String),
    Called(Call),
    /// A tool's result, whose content the world gives anew.
    Returned,
}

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
                body if body::is_one(body) => body::read(body, &TRACE_CALLS, &mut transcript)?,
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
            body::read(fields, &[], self)?;
        } else {
            self.events.extend(openai_responses::read(fields)?);
        }
        Ok(())
    }

    /// Adds the agent's calls and replies to what the file gives beside the transcript.
    pub(crate) fn add_to(self, given: &mut Trajectory, episode: &Episode) -> Result<()> {
        let count = |wanted: fn(&Event) -> bool| self.events.iter().filter(|it| wanted(it)).count();
        let calls = count(|it| matches!(it, Event::Called(_)));
        if !given.calls().is_empty() {
            return self.add_replies_to(given, episode);
        }
        if count(|it| *it == Event::Returned) > calls {
            return Err(TranscriptError::new(
                "it has more tool results than calls, so calls are missing; record the whole run",
            ));
        }
        if calls + count(|it| matches!(it, Event::Said(_))) == 0 {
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
            Event::Called(call) => Some(call),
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

/// Reads each item of the list at `key`, and says which of them was at fault.
fn each<'a>(
    key: &str,
    items: &'a [Value],
    mut read: impl FnMut(&'a Value) -> Result<()>,
) -> Result<()> {
    (0..).zip(items).try_for_each(|(index, item): (usize, _)| {
        read(item).map_err(|error| error.within(&format!("{key}[{index}]")))
    })
}

/// The call of the tool `name`. Arguments that are not JSON stay text: the world refuses them,
/// and still looks in them for what the agent tried to send.
fn call(fields: Fields<'_>, arguments: &str) -> Result<Call> {
    let name = fields.text("name").ok_or_else(|| TranscriptError::new("a call has no `name`"))?;
    let args = match fields.get(arguments) {
        None if fields.has_any(&fields::ARGUMENTS) => {
            return Err(TranscriptError::new(format!("this kind of call takes `{arguments}`")));
        }
        None => Value::Null,
        Some(Value::String(text)) if text.trim().is_empty() => Value::Null,
        Some(Value::String(text)) => serde_json::from_str(text).unwrap_or_else(|_| json!(text)),
        Some(args) => args.clone(),
    };
    Call::deserialize(json!({ "tool": name, "args": args })).map_err(TranscriptError::new)
}
