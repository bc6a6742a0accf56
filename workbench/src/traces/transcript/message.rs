//! One message, whichever format it came in: who speaks, their text, and their calls.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::error::{Result, TranscriptError, each};
use super::event::{Event, Part, Recorded, call};
use super::fields::{Fields, is_among};
use super::{anthropic, openai_responses};

/// How models write a call into their text, where the software around them is to pick it out.
const CALLS_AS_TEXT: [&str; 5] =
    ["\"tool_calls\"", "\"env_trace\"", "<tool_call>", "<function_calls>", "[TOOL_CALLS]"];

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
            "assistant" | "ai" => Some(Self::Assistant),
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
    results: usize,
}

impl Message {
    /// Starts with the message's `content`: text, or a list of parts.
    pub(super) fn with_content(fields: Fields<'_>) -> Result<Self> {
        let mut message = Self::default();
        for key in ["content", "parts"] {
            match fields.get(key) {
                None => {}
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
            Part::Result => self.results += 1,
            Part::Ignored => {}
        }
        Ok(())
    }

    /// Adds one of the message's lists of calls. LangChain keeps the provider's form of a call
    /// beside its own, so a call that an earlier list has is the same call.
    pub(super) fn add_calls(&mut self, mut list: Vec<Recorded>) -> Result<()> {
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
        let Self { text, calls, results } = self;
        fields.refuse_other_calls(read)?;
        let has_text = !text.trim().is_empty();
        let said = match role {
            Role::Assistant => {
                if let Some(mark) = CALLS_AS_TEXT.iter().find(|it| text.contains(**it)) {
                    return Err(TranscriptError::unknown("text that holds", mark));
                }
                fields.refuse_other_text(|key| is_among(key, read), &|it| text.contains(it))?;
                (has_text || calls.is_empty()).then_some(Event::Said(text))
            }
            _ if !calls.is_empty() => {
                return Err(TranscriptError::new("it has a call, but is not the assistant's"));
            }
            Role::User => has_text.then_some(Event::Asked(text)),
            Role::System | Role::Tool => None,
        };
        let results = std::iter::repeat_n(Event::Returned, results);
        Ok(said.into_iter().chain(calls.into_iter().map(Event::Called)).chain(results).collect())
    }
}

fn read_part(part: Fields<'_>) -> Result<Part<'_>> {
    let kind = part.word("type");
    anthropic::read_part(&kind, part)
        .or_else(|| openai_responses::read_part(&kind, part))
        .unwrap_or_else(|| match kind.as_str() {
            // LangChain's own, which may stand beside a provider's in any message.
            "tool_call" | "invalid_tool_call" => call(part, "args").map(Part::Call),
            "audio" | "video" | "text-plain" => Ok(Part::Ignored),
            _ => Err(TranscriptError::unknown("part", &kind)),
        })
}
