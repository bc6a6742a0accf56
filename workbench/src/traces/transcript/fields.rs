//! An object's fields, however they are spelt.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::error::{Result, TranscriptError};

/// What the formats call a call's arguments.
pub(super) const ARGUMENTS: [&str; 4] = ["args", "arguments", "input", "tool_input"];

/// What other formats call them, and these call a tool's schema or a model's settings.
pub(super) const PARAMETERS: [&str; 3] = ["parameters", "params", "kwargs"];

#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub &'a Map<String, Value>);

fn letters(word: &[u8]) -> impl DoubleEndedIterator<Item = u8> {
    word.iter().filter(|it| !matches!(it, b'_' | b'-')).map(u8::to_ascii_lowercase)
}

/// `tool_calls` is `toolCalls` in JavaScript, and `ToolCalls` in Go.
pub(crate) fn is_among(key: impl AsRef<[u8]>, names: &[&str]) -> bool {
    names.iter().any(|name| is_same(key.as_ref(), name.as_bytes()))
}

/// This runs for every key of a log, many times over, and the first byte mostly decides.
#[inline]
fn is_same(key: &[u8], name: &[u8]) -> bool {
    match (key, name) {
        ([a @ b'a'..=b'z', ..], [b @ b'a'..=b'z', ..]) if a != b => false,
        _ => key == name || letters(key).eq(letters(name)),
    }
}

impl<'a> Fields<'a> {
    pub(super) fn of(value: &'a Value) -> Result<Self> {
        value.as_object().map(Self).ok_or_else(|| TranscriptError::new("it is not an object"))
    }

    /// A null is as good as missing.
    pub(super) fn get(self, name: &str) -> Option<&'a Value> {
        self.0.iter().find(|(key, it)| !it.is_null() && is_among(key, &[name])).map(|it| it.1)
    }

    pub(super) fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(super) fn has_any(self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    pub(super) fn text(self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_str()
    }

    /// The first of these that it has.
    pub(super) fn any(self, names: &[&str]) -> Option<&'a Value> {
        names.iter().find_map(|name| self.get(name))
    }

    /// The first of these that is text, and not empty.
    pub(super) fn any_text(self, names: &[&str]) -> Option<&'a str> {
        names.iter().find_map(|name| self.text(name).filter(|it| !it.is_empty()))
    }

    /// Whether it has more there than `false`, or something empty.
    pub(super) fn is_set(self, name: &str) -> bool {
        self.get(name).is_some_and(|it| *it != false && *it != "" && !is_empty(it))
    }

    /// In lower case, and empty if missing.
    pub(super) fn word(self, name: &str) -> Cow<'a, str> {
        let word = self.text(name).unwrap_or_default().trim();
        let is_lower = !word.bytes().any(|it| it.is_ascii_uppercase());
        if is_lower { word.into() } else { word.to_ascii_lowercase().into() }
    }

    /// The object at this key, if it is one.
    pub(super) fn inner(self, name: &str) -> Option<Self> {
        self.get(name)?.as_object().map(Self)
    }

    /// The objects in the list at this key, if it is one.
    pub(super) fn objects(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        let items = self.get(name).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_object).map(Self)
    }

    pub(super) fn object(self, name: &str) -> Result<Option<Self>> {
        self.get(name).map(|it| Self::of(it).map_err(|error| error.within(name))).transpose()
    }

    pub(super) fn list(self, name: &str) -> Result<&'a [Value]> {
        match self.get(name) {
            None => Ok(&[]),
            Some(Value::Array(items)) => Ok(items),
            Some(_) => Err(TranscriptError::new("it is not a list").within(name)),
        }
    }

    pub(super) fn is_a_call(self) -> bool {
        self.has_any(&["name", "tool", "tool_name"]) && self.has_any(&ARGUMENTS)
            || names_a_call(&self.word("type"))
    }
}

pub(super) fn names_a_call(word: &str) -> bool {
    let word = word.trim_end_matches(['_', '-']);
    let word = word.strip_suffix(['s', 'S']).unwrap_or(word).as_bytes();
    let ends_with = |end: &&str| letters(word).rev().take(end.len()).eq(end.bytes().rev());
    ["call", "tooluse", "invocation"].iter().any(ends_with) && !is_same(word, b"recall")
}

pub(super) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Object(entries) => entries.is_empty(),
        Value::Array(items) => items.is_empty(),
        other => other.is_null(),
    }
}
