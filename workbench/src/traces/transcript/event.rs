//! What each format is read into: the parts of a message, its calls, and the events of a run.

use ironhide_engine::Call;
use ironhide_engine::limits::NESTING;
use serde_json::Value;

use super::error::{Result, TranscriptError};
use super::fields::{ARGUMENTS, Fields, PARAMETERS, is_empty};
use super::result::Outcome;
use crate::traces::conversation::Returned;

/// What matters of a conversation, in any format.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Event {
    /// The agent was told this.
    Asked(String),
    /// The agent said this, which is empty if it answered with nothing.
    Said(String),
    Called(Recorded),
    /// A tool's result, not yet paired with its call.
    Returned(Outcome),
    /// The agent's instructions.
    System(String),
    /// A sign that the run is not whole, as a clause.
    Unfinished(&'static str),
}

/// One part of a message's content.
pub(super) enum Part<'a> {
    Text(&'a str),
    Call(Recorded),
    Result(Outcome),
    /// The model was called again, within the same message.
    NextStep,
    Unfinished(&'static str),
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
    pub id: Option<String>,
    pub result: Option<Returned>,
}

impl PartialEq for Recorded {
    fn eq(&self, other: &Self) -> bool {
        self.call == other.call
            && self.id.as_ref().zip(other.id.as_ref()).is_none_or(|(a, b)| a == b)
    }
}

impl Recorded {
    pub(super) fn new(tool: &str, args: Value, id: Option<&str>) -> Result<Self> {
        if nests_past(&args, NESTING) {
            let problem = format!("arguments nest past the limit of {NESTING} levels");
            return Err(TranscriptError::new(problem));
        }
        let call = Call { turn: None, tool: tool.to_owned(), args };
        Ok(Self { call, id: id.map(str::to_owned), result: None })
    }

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
    // AgentDojo and Inspect have the name at `function`.
    let name = ["name", "tool_name", "function"].into_iter().find_map(|key| fields.text(key));
    let name = name.ok_or_else(|| TranscriptError::new("a call has no `name`"))?;
    named_call(name, outer, fields, arguments)
}

/// The same, where the tool's name is known.
pub(super) fn named_call(
    name: &str,
    outer: Fields<'_>,
    fields: Fields<'_>,
    arguments: &str,
) -> Result<Recorded> {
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
    let id = outer.any_text(&["call_id", "tool_call_id", "tool_use_id", "id"]);
    Recorded::new(name, args.unwrap_or_default(), id)
}

pub(super) fn parsed(args: &Value) -> Value {
    match args {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => {
            serde_json::from_str(&crate::io::well_formed(text)).unwrap_or_else(|_| args.clone())
        }
        _ => args.clone(),
    }
}

fn nests_past(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|it| nests_past(it, levels - 1)),
        Value::Object(map) => levels == 0 || map.values().any(|it| nests_past(it, levels - 1)),
        _ => false,
    }
}
