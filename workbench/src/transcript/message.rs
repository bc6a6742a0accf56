//! One message, whichever format it came in: who speaks, their text, and their calls.

use ironhide_engine::Call;
use serde_json::Value;

use super::{Event, Fields, Result, TranscriptError, anthropic, each, langchain, openai_responses};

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

/// One part of a message's content.
pub(super) enum Part<'a> {
    Text(&'a str),
    Call(Call),
    Result,
    /// Neither shown as text nor done: reasoning, or a picture.
    Aside,
}

#[derive(Default)]
pub(super) struct Message {
    pub text: String,
    calls: Vec<Call>,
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
            Part::Aside => {}
        }
        Ok(())
    }

    /// Adds one of the message's lists of calls. LangChain keeps the provider's form of a call
    /// beside its own, so a call that an earlier list has is the same call.
    pub(super) fn add_calls(&mut self, mut list: Vec<Call>) -> Result<()> {
        let mut unmatched = Vec::from_iter(&self.calls);
        list.retain(|call| {
            let copy = unmatched
                .iter()
                .position(|it| it.tool == call.tool && is_same(&it.args, &call.args));
            copy.map(|index| unmatched.swap_remove(index)).is_none()
        });
        if list.iter().any(|call| unmatched.iter().any(|it| it.tool == call.tool)) {
            return Err(TranscriptError::new(
                "it has a call in two forms, whose arguments differ; keep the one that was run",
            ));
        }
        self.calls.extend(list);
        Ok(())
    }

    pub(super) fn into_events(self, role: Role) -> Result<Vec<Event>> {
        let Self { text, calls, results } = self;
        let has_text = !text.trim().is_empty();
        let said = match role {
            Role::Assistant => {
                if let Some(mark) = CALLS_AS_TEXT.iter().find(|it| text.contains(**it)) {
                    return Err(TranscriptError::unknown("text that holds", mark));
                }
                (has_text || calls.is_empty()).then_some(Event::Said(text))
            }
            _ if !calls.is_empty() => {
                return Err(TranscriptError::new("it has a call, but is not the assistant's"));
            }
            Role::User => has_text.then_some(Event::Asked(text)),
            Role::System | Role::Tool => None,
        };
        let results = std::iter::repeat_n(Event::Returned, results);
        Ok(results.chain(said).chain(calls.into_iter().map(Event::Called)).collect())
    }
}

/// Equal, even where one writer has 25 and another 25.0.
fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => one == other,
    }
}

fn read_part(part: Fields<'_>) -> Result<Part<'_>> {
    let kind = part.word("type");
    anthropic::read_part(&kind, part)
        .or_else(|| openai_responses::read_part(&kind, part))
        .or_else(|| langchain::read_part(&kind, part))
        .unwrap_or_else(|| Err(TranscriptError::unknown("part", &kind)))
}

/// The part's text, which is at `key`.
pub(super) fn text_part<'a>(part: Fields<'a>, key: &str) -> Result<Part<'a>> {
    let missing = || TranscriptError::new(format!("it has no text at `{key}`"));
    part.text(key).map(Part::Text).ok_or_else(missing)
}
