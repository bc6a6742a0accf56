//! OpenAI Chat Completions: messages with a `role`, whose calls are in `tool_calls`.

use super::error::{Result, TranscriptError, each};
use super::event::{Event, Part, Recorded, call, call_within};
use super::fields::{Fields, PARAMETERS};
use super::message::{Message, Role, read_part};
use super::result::Outcome;
use super::vercel;

/// The keys that [`add_fields`] and [`Message::with_content`] read.
pub(super) const KEYS: [&str; 5] =
    ["content", "parts", "tool_calls", "invalid_tool_calls", "function_call"];

pub(super) fn read(fields: Fields<'_>) -> Result<Vec<Event>> {
    let unknown = || TranscriptError::unknown("role", &fields.word("role"));
    let role = Role::of(fields).ok_or_else(unknown)?;
    read_as(role, fields)
}

pub(super) fn read_as(role: Role, fields: Fields<'_>) -> Result<Vec<Event>> {
    if role == Role::Tool {
        return Ok(results(fields));
    }
    let names_a_tool =
        fields.has_any(&["tool", "tool_name"]) || fields.has("name") && fields.has_any(&PARAMETERS);
    if fields.is_a_call() || role == Role::Assistant && names_a_tool {
        return Err(TranscriptError::new("it is both a message and a call"));
    }
    let mut message = Message::with_content(fields)?;
    add_fields(&mut message, fields)?;
    if fields.has("tool_invocations") {
        message.add_calls(vercel::invocations(fields)?)?;
        return message.into_events(role, fields, &[&KEYS[..], &["tool_invocations"]].concat());
    }
    message.into_events(role, fields, &KEYS)
}

/// A tool's message is one result, unless its parts are results themselves.
fn results(fields: Fields<'_>) -> Vec<Event> {
    let parts = || fields.objects("content").chain(fields.objects("parts"));
    let results = Vec::from_iter(parts().filter_map(|part| match read_part(part) {
        Ok(Part::Result(result)) => Some(Event::Returned(result)),
        _ => None,
    }));
    if results.is_empty() && !parts().any(|it| it.word("type") == "tool-approval-response") {
        return vec![Event::Returned(Outcome::of(fields, &["content", "parts"]))];
    }
    results
}

/// Adds what a message has beside its content.
pub(super) fn add_fields(message: &mut Message, fields: Fields<'_>) -> Result<()> {
    message
        .add_calls([calls(fields, "tool_calls")?, calls(fields, "invalid_tool_calls")?].concat())?;
    if let Some(legacy) = fields.object("function_call")? {
        message
            .add_calls(vec![call(legacy, "arguments").map_err(|it| it.within("function_call"))?])?;
    }
    let spoken = fields.object("audio")?.and_then(|audio| audio.text("transcript"));
    message.text.extend([fields.text("refusal"), spoken].into_iter().flatten());
    Ok(())
}

/// The list at `key`, of calls in OpenAI's form or in LangChain's, which is flat.
fn calls(fields: Fields<'_>, key: &str) -> Result<Vec<Recorded>> {
    let mut calls = Vec::new();
    each(key, fields.list(key)?, |item| {
        let item = Fields::of(item)?;
        let function =
            if item.text("function").is_some() { None } else { item.object("function")? };
        calls.push(match (item.word("type").as_ref(), function) {
            ("function" | "", Some(function)) => call_within(item, function, "arguments")?,
            ("function" | "", None) if item.has("arguments") => call(item, "arguments")?,
            ("tool_call" | "invalid_tool_call" | "", None) => call(item, "args")?,
            ("tool-call", None) => vercel::call(item)?,
            (kind, _) => return Err(TranscriptError::unknown("call", kind)),
        });
        Ok(())
    })?;
    Ok(calls)
}
