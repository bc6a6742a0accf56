//! The text in a JSON value.

use serde_json::{Number, Value};

/// A piece of a JSON value that can carry data.
pub enum Leaf<'a> {
    /// An object's key.
    Key(&'a str),
    /// A string that is not a key.
    Text(&'a str),
    /// A number.
    Number(&'a Number),
}

/// Every key, string and number in `value`, at any depth, in the order in which they are written.
pub fn leaves(value: &Value) -> Vec<Leaf<'_>> {
    let entry = |(key, value)| [Leaf::Key(String::as_str(key))].into_iter().chain(leaves(value));
    match value {
        Value::String(text) => vec![Leaf::Text(text)],
        Value::Number(number) => vec![Leaf::Number(number)],
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(entries) => entries.iter().flat_map(entry).collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

/// `value` with `new` in place of `old`, in every string and key.
pub(crate) fn replaced(value: &Value, old: &str, new: &str) -> Value {
    match value {
        Value::String(text) => text.replace(old, new).into(),
        Value::Array(items) => items.iter().map(|item| replaced(item, old, new)).collect(),
        Value::Object(entries) => entries
            .iter()
            .map(|(key, it)| (key.replace(old, new), replaced(it, old, new)))
            .collect(),
        other => other.clone(),
    }
}
