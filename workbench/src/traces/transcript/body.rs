//! What messages come wrapped in: a request, a response, a graph's state, or a line of a log.

use std::collections::HashSet;

use serde_json::Value;

use super::error::{Result, TranscriptError, each};
use super::event::Event;
use super::fields::{Fields, is_among};
use super::log::Transcript;
use super::message::Role;
use super::unread::REPLIES;
use super::{ending, gemini, item, langchain, openai_chat, vercel_steps};

/// The keys that hold the conversation so far.
const HISTORY: [&str; 3] = ["request", "messages", "input"];
/// The keys that hold what the model added.
const ANSWER: [&str; 5] = ["response", "body", "choices", "message", "output"];
/// Gemini's keys for the conversation so far.
const CONTENTS: [&str; 2] = ["contents", "automatic_function_calling_history"];
/// These describe calls, and make none.
const NO_CALLS: [&str; 6] =
    ["tools", "functions", "function_call", "tool_choice", "tool_config", "usage"];
/// The one object that holds a transcript may also have these, as any trace does.
const TRACE_KEYS: [&str; 4] = ["env_trace", "tool_calls", "calls", "reply"];

/// Whether an object with this key, in lower case, is worth a second look.
pub(crate) fn may_hold_messages(key: &str) -> bool {
    HISTORY.contains(&key)
        || ANSWER.contains(&key)
        || is_among(key, &CONTENTS)
        || is_among(key, &["role", "candidates", "steps", "observations", "run_type"])
        || is_among(key, &["resource_spans", "simulations", "samples"])
        || key != "reply" && is_among(key, &REPLIES)
}

/// Whether an item can only be of a transcript. A message may have a `name`, as a call does.
pub(super) fn is_part_of_one(value: &Value) -> bool {
    Fields::of(value).is_ok_and(|it| !item::is_a_plain_call(it) && (item::is_one(it) || is_one(it)))
}

/// Adds a message or a body.
pub(super) fn add_any(value: &Value, transcript: &mut Transcript) -> Result<()> {
    let fields = Fields::of(value)?;
    if !fields.has("role") && is_one(fields) {
        return read(fields, transcript);
    }
    item::read(fields).map(|events| transcript.extend(events))
}

fn holds_messages(fields: Fields<'_>, key: &str) -> bool {
    match fields.get(key) {
        Some(Value::Array(items)) => items.iter().any(is_part_of_one),
        other => other.is_some_and(is_part_of_one),
    }
}

fn has_steps(fields: Fields<'_>) -> bool {
    fields.objects("steps").any(vercel_steps::is_one)
}

pub(super) fn is_one(fields: Fields<'_>) -> bool {
    let is_message = Role::of(fields).is_some()
        || langchain::read(fields).is_some()
        || vercel_steps::is_one(fields) && !has_steps(fields);
    let is_stream = fields.word("object") == "chat.completion.chunk";
    // A call's result may be anything, messages too, but its arguments are never a list.
    let is_call = fields.is_a_call()
        && !fields.has("messages")
        && !fields.get("input").is_some_and(Value::is_array);
    let has_messages = || {
        HISTORY.iter().chain(&ANSWER).chain(&CONTENTS).any(|key| holds_messages(fields, key))
            || fields.word("object") == "response"
            || gemini::is_response(fields)
    };
    is_stream || !is_call && !is_message && (has_steps(fields) || has_messages())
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
    // The server keeps the earlier items of a `conversation`.
    let is_continued = fields.has("previous_response_id")
        || fields.is_set("conversation") && !fields.has("messages");
    if is_continued && transcript.events.is_empty() {
        return Err(TranscriptError::new(
            "it follows a response that is not in the file, so calls may be missing; record the \
            whole run",
        ));
    }
    let is_unknown =
        |id: &str| !transcript.responses.is_empty() && !transcript.responses.contains(id);
    if fields.any_text(&["previous_response_id"]).is_some_and(is_unknown) {
        transcript.mark(Some("it follows a response that is not among its own"));
    }
    if fields.word("object") == "response" {
        transcript.responses.extend(fields.text("id").map(str::to_owned));
    }
    if fields.list("choices")?.len() > 1 {
        return Err(TranscriptError::new("it has several `choices`; keep the one that was used"));
    }
    let mut known = [&HISTORY[..], &ANSWER, &NO_CALLS, others].concat();
    // These are common words, so they count only where they hold what a format has there.
    let is_prompt = fields.text("contents").is_some() && !fields.has_any(&HISTORY);
    let contents = CONTENTS.into_iter().filter(|key| is_prompt || holds_messages(fields, key));
    let (contents, has_steps) = (Vec::from_iter(contents), has_steps(fields));
    known.extend(&contents);
    known.extend(gemini::is_response(fields).then_some("candidates"));
    known.extend(vercel_steps::REPEATED.into_iter().filter(|_| has_steps));
    fields.refuse_other_calls(&known)?;
    transcript.add_settings(fields);

    let start = transcript.events.len();
    // Alone, a `model` with its `messages` may be a whole run that a call has ended.
    let is_request = fields.inner("request").is_some() && !fields.has("messages")
        || start > 0 && fields.has("model");
    let history = if has_steps { &["messages", "prompt"][..] } else { &HISTORY };
    for key in history.iter().chain(&contents) {
        add(fields, key, Event::Asked, transcript)?;
    }
    if has_steps || !fields.has("request") {
        drop_repeated_history(transcript, start)?;
    }
    let start = transcript.events.len();
    for key in if has_steps { &["steps"][..] } else { &ANSWER } {
        add(fields, key, Event::Said, transcript)?;
    }
    if let Some(candidate) = gemini::candidate(fields)? {
        let content =
            candidate.inner("content").map(|it| openai_chat::read_as(Role::Assistant, it));
        let events = content.transpose().map_err(|it| it.within("candidates[0].content"))?;
        transcript.extend(events.unwrap_or_default());
        transcript.mark(ending::of(candidate, 1));
    }
    // A body may hold a whole run, whose `finish_reason` is then not that of its own answer.
    let has_answer = fields.has_any(&ANSWER);
    let is_answered =
        has_answer || has_steps || fields.has_any(&["reply", "actions", "detections"]);
    transcript.awaited = (is_request && !is_answered).then_some(start);
    let calls = transcript.events[start..].iter().filter(|it| matches!(it, Event::Called(_)));
    transcript.mark(ending::of(fields, calls.count() + usize::from(!has_answer)));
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
        Some(Value::Array(items)) => each(key, items, |item| add_any(item, transcript))?,
        // A request whose `input` is text has nothing else to be told by.
        Some(item) if key == "request" => Fields::of(item)
            .and_then(|request| read(request, transcript))
            .map_err(|error| error.within(key))?,
        Some(item) => add_any(item, transcript).map_err(|error| error.within(key))?,
    }
    Ok(())
}

/// In a log, each request repeats all that went before. The newest one's events begin at `start`.
fn drop_repeated_history(transcript: &mut Transcript, start: usize) -> Result<()> {
    let Transcript { events, history, .. } = transcript;
    let (earlier, newest) = (&events[*history..start], &events[start..]);
    if newest.starts_with(earlier) {
        let (earlier, newest) = events[*history..].split_at_mut(start - *history);
        earlier.iter_mut().zip(newest).for_each(|(first, again)| keep_result(first, again));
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

/// A later request may have shortened or cleared a result that the agent has already read.
fn keep_result(first: &mut Event, again: &mut Event) {
    match (first, again) {
        (Event::Returned(first), Event::Returned(again)) => {
            again.returned = std::mem::take(&mut first.returned);
        }
        (Event::Called(first), Event::Called(again)) if first.result.is_some() => {
            again.result = first.result.take();
        }
        _ => {}
    }
}

fn calls_in(events: &[Event]) -> HashSet<(String, Value)> {
    let likeness =
        |it: &Event| if let Event::Called(call) = it { Some(call.likeness()) } else { None };
    events.iter().filter_map(likeness).collect()
}
