//! One step of a trace, whichever tracer recorded it.

use std::borrow::Cow;

use serde_json::Value;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    Model,
    Tool,
    /// The agent, a chain, or any other code.
    #[default]
    Other,
}

#[derive(Debug, Default)]
pub(super) struct Span<'a> {
    pub kind: Kind,
    pub trace: &'a str,
    pub id: &'a str,
    /// Empty for a root.
    pub parent: &'a str,
    /// For a tool's span, the tool's.
    pub name: String,
    pub call_id: Option<String>,
    pub start: Time,
    pub end: Time,
    /// Instructions and tool definitions, in the shape of a request.
    pub settings: Value,
    pub input: Option<Cow<'a, Value>>,
    pub output: Option<Cow<'a, Value>>,
    /// Its message, which may be empty.
    pub error: Option<String>,
    pub unfinished: Option<&'static str>,
}

/// Good only for putting the spans of one trace in order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Time(u64, u64);

impl Time {
    /// Of a number, or of a date such as `2026-01-01T09:30:00.25Z`.
    pub(super) fn of(value: Option<&Value>) -> Self {
        let text = match value {
            Some(Value::String(text)) => Cow::Borrowed(text.as_str()),
            Some(Value::Number(number)) => number.to_string().into(),
            _ => return Self::default(),
        };
        let number = |digits: &mut dyn Iterator<Item = u8>| {
            digits.fold(0u64, |sum, it| sum.saturating_mul(10).saturating_add((it - b'0').into()))
        };
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let whole = if whole.contains(':') { whole.get(..19).unwrap_or(whole) } else { whole };
        let fraction = fraction.bytes().take_while(u8::is_ascii_digit).chain([b'0'; 9]);
        Self(number(&mut whole.bytes().filter(u8::is_ascii_digit)), number(&mut fraction.take(9)))
    }
}

/// Tracers keep a list or an object as JSON text, and some do so twice.
pub(super) fn decoded(value: &Value) -> Cow<'_, Value> {
    let json = value.as_str().filter(|it| it.trim_start().starts_with(['[', '{', '"']));
    match json.and_then(|it| serde_json::from_str::<Value>(&crate::io::well_formed(it)).ok()) {
        Some(text @ Value::String(_)) => Cow::Owned(decoded(&text).into_owned()),
        Some(parsed) => Cow::Owned(parsed),
        None => Cow::Borrowed(value),
    }
}
