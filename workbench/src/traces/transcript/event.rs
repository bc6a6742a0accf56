//! What each format is read into: the parts of a message, its calls, and the events of a run.

use ironhide_engine::Call;
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{Result, TranscriptError};
use super::fields::{ARGUMENTS, Fields, PARAMETERS};

/// What matters of a conversation, in any format.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Event {
    /// The agent was told this.
    Asked(String),
    /// The agent said this, which is empty if it answered with nothing.
    Said(String),
    Called(Recorded),
    /// A tool's result, whose content the world gives anew.
    Returned,
}

/// One part of a message's content.
pub(super) enum Part<'a> {
    Text(&'a str),
    Call(Recorded),
    Result,
    /// Neither shown as text nor done: reasoning, or a picture.
    Ignored,
}

/// The part's text, which is at `key`.
pub(super) fn text_part<'a>(part: Fields<'a>, key: &str) -> Result<Part<'a>> {
    part.refuse_other_calls(&[key])?;
    let missing = || TranscriptError::new(format!("it has no text at `{key}`"));
    part.text(key).map(Part::Text).ok_or_else(missing)
}

#[derive(Debug, Clone)]
pub(super) struct Recorded {
    pub call: Call,
    /// All that tells a call that was made twice from one that was recorded twice.
    id: Option<String>,
}

impl PartialEq for Recorded {
    fn eq(&self, other: &Self) -> bool {
        self.call == other.call
            && self.id.as_ref().zip(other.id.as_ref()).is_none_or(|(a, b)| a == b)
    }
}

impl Recorded {
    /// What two records of one call share, even where one writer has 25 and another 25.0.
    pub(super) fn likeness(&self) -> (String, Value) {
        (self.call.tool.clone(), with_whole_numbers(&self.call.args))
    }
}

fn with_whole_numbers(value: &Value) -> Value {
    match (value, value.as_f64()) {
        (_, Some(float)) if value.is_f64() && float as i64 as f64 == float => (float as i64).into(),
        (Value::Array(items), _) => items.iter().map(with_whole_numbers).collect(),
        (Value::Object(entries), _) => {
            entries.iter().map(|(key, it)| (key, with_whole_numbers(it))).collect()
        }
        _ => value.clone(),
    }
}

/// The call of the tool `name`, whose arguments are at the key `arguments`.
pub(super) fn call(fields: Fields<'_>, arguments: &str) -> Result<Recorded> {
    call_within(fields, fields, arguments)
}

/// The same, where the call's id is in an `outer` object. Arguments that are not JSON stay text:
/// the world refuses them, and still looks in them for what the agent tried to send.
pub(super) fn call_within(
    outer: Fields<'_>,
    fields: Fields<'_>,
    arguments: &str,
) -> Result<Recorded> {
    let name = fields.text("name").ok_or_else(|| TranscriptError::new("a call has no `name`"))?;
    let args = fields.get(arguments).map(parsed);
    let mut elsewhere = (ARGUMENTS.iter().chain(&PARAMETERS))
        .flat_map(|key| [outer.get(key), fields.get(key)].into_iter().flatten());
    let is_misplaced = match &args {
        None => elsewhere.next().is_some(),
        Some(args) => is_empty(args) && elsewhere.any(|it| !is_empty(&parsed(it))),
    };
    if is_misplaced {
        return Err(TranscriptError::new(format!("this kind of call takes `{arguments}`")));
    }
    let call = Call::deserialize(json!({ "tool": name, "args": args }));
    let id = outer.text("call_id").or(outer.text("id")).filter(|it| !it.is_empty());
    Ok(Recorded { call: call.map_err(TranscriptError::new)?, id: id.map(str::to_owned) })
}

fn parsed(args: &Value) -> Value {
    match args {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| args.clone()),
        _ => args.clone(),
    }
}

fn is_empty(args: &Value) -> bool {
    args.is_null() || *args == json!({}) || *args == json!([])
}
