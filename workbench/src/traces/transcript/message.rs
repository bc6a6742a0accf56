//! One message, whichever format it came in: who speaks, their text, and their calls.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::ending;
use super::error::{Result, TranscriptError, each};
use super::event::{Event, Part, Recorded, call};
use super::fields::{Fields, is_among};
use super::result::Outcome;
use super::{anthropic, bedrock, gemini, openai_responses, vercel};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    System,
    User,
    Assistant,
    Tool,
}

impl Role {
    pub(super) fn named(word: &str) -> Option<Self> {
        match word {
            "system" | "developer" => Some(Self::System),
            "user" | "human" => Some(Self::User),
            "assistant" | "ai" | "model" => Some(Self::Assistant),
            "tool" | "function" => Some(Self::Tool),
            _ => None,
        }
    }

    pub(super) fn of(message: Fields<'_>) -> Option<Self> {
        Self::named(&message.word("role"))
    }
}

#[derive(Default)]
pub(super) struct Message {
    pub text: String,
    calls: Vec<Recorded>,
    /// Its results, and signs that it is not whole.
    rest: Vec<Event>,
    /// How much text and how many calls there were at the start of each step.
    steps: Vec<(usize, usize)>,
}

impl Message {
    /// Starts with the message's `content`: text, or a list of parts.
    pub(super) fn with_content(fields: Fields<'_>) -> Result<Self> {
        let mut message = Self::default();
        for key in ["content", "parts"] {
            match fields.get(key) {
                None => {}
                Some(Value::String(_)) if vercel::repeats_its_parts(fields) => {}
                Some(Value::Array(parts)) => each(key, parts, |part| message.add_part(part))?,
                Some(part) => message.add_part(part).map_err(|error| error.within(key))?,
            }
        }
        Ok(message)
    }

    fn add_part(&mut self, part: &Value) -> Result<()> {
        match part.as_str().map_or_else(|| read_part(Fields::of(part)?), |it| Ok(Part::Text(it)))? {
            Part::Text(text) => self.text += text,
            Part::Call(call) => self.calls.push(call),
            Part::Result(result) => self.rest.push(Event::Returned(result)),
            Part::NextStep => self.steps.push((self.text.len(), self.calls.len())),
            Part::Unfinished(why) => self.rest.push(Event::Unfinished(why)),
            Part::Ignored => {}
        }
        Ok(())
    }

    /// Adds one of the message's lists of calls. LangChain keeps the provider's form of a call
    /// beside its own, so a call that an earlier list has is the same call.
    pub(super) fn add_calls(&mut self, mut list: Vec<Recorded>) -> Result<()> {
        if self.calls.is_empty() || list.is_empty() {
            self.calls.extend(list);
            return Ok(());
        }
        let mut unmatched = HashMap::<_, usize>::new();
        self.calls.iter().for_each(|it| *unmatched.entry(it.likeness()).or_default() += 1);
        list.retain(|it| {
            let copies = unmatched.get_mut(&it.likeness()).filter(|copies| **copies > 0);
            copies.map(|copies| *copies -= 1).is_none()
        });
        unmatched.retain(|_, copies| *copies > 0);
        let tools: HashSet<_> = unmatched.keys().map(|(tool, _)| tool).collect();
        if list.iter().any(|it| tools.contains(&it.call.tool)) {
            return Err(TranscriptError::new(
                "it has a call in two forms, whose arguments differ; keep the one that was run",
            ));
        }
        self.calls.extend(list);
        Ok(())
    }

    /// `fields` are the message's own, of which the keys in `read` have been added.
    pub(super) fn into_events(
        self,
        role: Role,
        fields: Fields<'_>,
        read: &[&str],
    ) -> Result<Vec<Event>> {
        let Self { text, calls, rest, steps } = self;
        fields.refuse_other_calls(read)?;
        let mut events = Vec::new();
        match role {
            Role::Assistant => {
                fields.refuse_other_text(|key| is_among(key, read), &|it| text.contains(it))?;
                events.extend(ending::of(fields, calls.len()).map(Event::Unfinished));
                add_steps(text, calls, &steps, &mut events);
            }
            _ if !calls.is_empty() => {
                return Err(TranscriptError::new("it has a call, but is not the assistant's"));
            }
            _ if text.trim().is_empty() => {}
            Role::User => events.push(Event::Asked(text)),
            Role::System => events.push(Event::System(text)),
            Role::Tool => {}
        }
        // A user's message answers the calls before it goes on.
        let at = if role == Role::User { 0 } else { events.len() };
        events.splice(at..at, rest);
        Ok(events)
    }
}

/// In each step, the text comes before the calls.
fn add_steps(text: String, calls: Vec<Recorded>, steps: &[(usize, usize)], into: &mut Vec<Event>) {
    if calls.is_empty() {
        return into.push(Event::Said(text));
    }
    let (end, mut start) = ((text.len(), calls.len()), (0, 0));
    let mut calls = calls.into_iter().map(Event::Called);
    for &next in steps.iter().chain([&end]) {
        let said = Some(&text[start.0..next.0]).filter(|it| !it.trim().is_empty());
        into.extend(said.map(|it| Event::Said(it.to_owned())));
        into.extend(calls.by_ref().take(next.1 - start.1));
        start = next;
    }
}

pub(super) fn read_part(part: Fields<'_>) -> Result<Part<'_>> {
    let kind = part.word("type");
    let read = match kind.as_ref() {
        "" => gemini::read_part(part).or_else(|| bedrock::read_part(part)),
        kind => vercel::read_part(kind, part)
            .or_else(|| anthropic::read_part(kind, part))
            .or_else(|| openai_responses::read_part(kind, part)),
    };
    read.unwrap_or_else(|| match kind.as_ref() {
        // LangChain's own and OpenTelemetry's, which may stand beside a provider's in any message.
        "tool_call" | "invalid_tool_call" => {
            let is_opentelemetrys = part.has("arguments") && !part.has("args");
            call(part, if is_opentelemetrys { "arguments" } else { "args" }).map(Part::Call)
        }
        "tool_call_response" => Ok(Part::Result(Outcome::of(part, &["response", "result"]))),
        "audio" | "video" | "text-plain" | "blob" | "uri" | "binary" | "image-url" => {
            Ok(Part::Ignored)
        }
        _ => Err(TranscriptError::unknown("part", &kind)),
    })
}
