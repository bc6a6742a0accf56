//! What messages come wrapped in: a request, a response, a graph's state, or a line of a log.

use std::collections::HashSet;

use serde_json::Value;

use super::error::{Result, TranscriptError, each};
use super::event::Event;
use super::fields::{Fields, is_among};
use super::message::Role;
use super::unread::REPLIES;
use super::{Transcript, is_part_of_one, langchain};

/// The keys that hold the conversation so far.
const HISTORY: [&str; 3] = ["request", "messages", "input"];
/// The keys that hold what the model added.
const ANSWER: [&str; 5] = ["response", "body", "choices", "message", "output"];
/// These describe calls, and make none.
const NO_CALLS: [&str; 5] = ["tools", "functions", "function_call", "tool_choice", "usage"];
/// The one object that holds a transcript may also have these, as any trace does.
const TRACE_KEYS: [&str; 4] = ["env_trace", "tool_calls", "calls", "reply"];

/// Whether an object with this key, in lower case, is worth a second look.
pub(crate) fn may_hold_messages(key: &str) -> bool {
    HISTORY.contains(&key)
        || ANSWER.contains(&key)
        || key == "role"
        || key != "reply" && is_among(key, &REPLIES)
}

pub(crate) fn is_body(value: &Value) -> bool {
    Fields::of(value).is_ok_and(is_one)
}

pub(super) fn is_one(fields: Fields<'_>) -> bool {
    let holds_messages = |key: &&str| match fields.get(key) {
        Some(Value::Array(items)) => items.iter().any(is_part_of_one),
        other => other.is_some_and(is_part_of_one),
    };
    let is_message = Role::of(fields).is_some() || langchain::read(fields).is_some();
    let is_stream = fields.word("object") == "chat.completion.chunk";
    // A call's result may be anything, messages too, but its arguments are never a list.
    let is_call = fields.is_a_call()
        && !fields.has("messages")
        && !fields.get("input").is_some_and(Value::is_array);
    is_stream || !is_call && !is_message && HISTORY.iter().chain(&ANSWER).any(holds_messages)
}

pub(super) fn read_outermost(fields: Fields<'_>, transcript: &mut Transcript) -> Result<()> {
    read_without(fields, &TRACE_KEYS, transcript)
}

pub(super) fn read(fields: Fields<'_>, transcript: &mut Transcript) -> Result<()> {
    let is_given = |key: &&str| fields.get(key).is_some_and(|it| *it != false);
    match ["actions", "detections", "agent_error"].into_iter().find(is_given) {
        None => read_without(fields, &[], transcript),
        Some(key) => Err(TranscriptError::new(format!(
            "`{key}` is read only in a file that is one object; give the run as one"
        ))),
    }
}

/// The keys in `others` are another reader's.
fn read_without(fields: Fields<'_>, others: &[&str], transcript: &mut Transcript) -> Result<()> {
    if fields.word("object") == "chat.completion.chunk" {
        return Err(TranscriptError::streamed());
    }
    if fields.has("previous_response_id") && transcript.events.is_empty() {
        return Err(TranscriptError::new(
            "it follows a response that is not in the file, so calls may be missing",
        ));
    }
    if fields.list("choices")?.len() > 1 {
        return Err(TranscriptError::new("it has several `choices`; keep the one that was used"));
    }
    let known = [&HISTORY[..], &ANSWER, &NO_CALLS, others].concat();
    fields.refuse_other_calls(&known)?;

    let start = transcript.events.len();
    for key in HISTORY {
        add(fields, key, Event::Asked, transcript)?;
    }
    if !fields.has("request") {
        drop_repeated_history(transcript, start)?;
    }
    ANSWER.into_iter().try_for_each(|key| add(fields, key, Event::Said, transcript))?;
    let was_said = |text: &str| {
        let mut events = transcript.events.iter().rev();
        events.any(|it| matches!(it, Event::Said(said) if said.contains(text)))
    };
    fields.refuse_other_text(|key| is_among(key, &known), &was_said)
}

fn add(
    fields: Fields<'_>,
    key: &str,
    text: fn(String) -> Event,
    transcript: &mut Transcript,
) -> Result<()> {
    match fields.get(key) {
        None => {}
        Some(Value::String(words)) => transcript.events.push(text(words.clone())),
        Some(Value::Array(items)) => each(key, items, |item| transcript.add(item))?,
        // A request whose `input` is text has nothing else to be told by.
        Some(item) if key == "request" => Fields::of(item)
            .and_then(|request| read(request, transcript))
            .map_err(|error| error.within(key))?,
        Some(item) => transcript.add(item).map_err(|error| error.within(key))?,
    }
    Ok(())
}

/// In a log, each request repeats all that went before. The newest one's events begin at `start`.
fn drop_repeated_history(transcript: &mut Transcript, start: usize) -> Result<()> {
    let Transcript { events, history } = transcript;
    let (earlier, newest) = (&events[*history..start], &events[start..]);
    if newest.starts_with(earlier) {
        events.drain(*history..start);
    } else if !newest.is_empty() && !calls_in(newest).is_disjoint(&calls_in(earlier)) {
        return Err(TranscriptError::new(
            "it repeats only some of what went before, so a call may or may not be a new one; \
            give the run as one list of messages",
        ));
    } else if !newest.is_empty() {
        *history = start;
    }
    Ok(())
}

fn calls_in(events: &[Event]) -> HashSet<(String, Value)> {
    let likeness =
        |it: &Event| if let Event::Called(call) = it { Some(call.likeness()) } else { None };
    events.iter().filter_map(likeness).collect()
}
