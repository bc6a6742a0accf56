//! An object's fields, however they are spelt.

use serde_json::{Map, Value};

use super::error::{Result, TranscriptError};

/// What the formats call a call's arguments.
pub(super) const ARGUMENTS: [&str; 4] = ["args", "arguments", "input", "tool_input"];

/// What other formats call them, and these call a tool's schema or a model's settings.
pub(super) const PARAMETERS: [&str; 3] = ["parameters", "params", "kwargs"];

#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub &'a Map<String, Value>);

fn letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|it| !matches!(it, '_' | '-')).map(|it| it.to_ascii_lowercase())
}

/// `tool_calls` is `toolCalls` in JavaScript, and `ToolCalls` in Go.
pub(super) fn is_among(key: &str, names: &[&str]) -> bool {
    names.iter().any(|name| letters(key).eq(letters(name)))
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

    /// In lower case, and empty if missing.
    pub(super) fn word(self, name: &str) -> String {
        self.text(name).unwrap_or_default().trim().to_ascii_lowercase()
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
    let word = String::from_iter(letters(word));
    let word = word.strip_suffix('s').unwrap_or(&word);
    ["call", "tooluse", "invocation"].iter().any(|it| word.ends_with(it) && word != "recall")
}
