//! The text in a JSON value. The other crates of the workspace share this, and users do not.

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
    fn add<'a>(value: &'a Value, found: &mut Vec<Leaf<'a>>) {
        match value {
            Value::String(text) => found.push(Leaf::Text(text)),
            Value::Number(number) => found.push(Leaf::Number(number)),
            Value::Array(items) => items.iter().for_each(|item| add(item, found)),
            Value::Object(entries) => entries.iter().for_each(|(key, value)| {
                found.push(Leaf::Key(key));
                add(value, found);
            }),
            Value::Null | Value::Bool(_) => {}
        }
    }
    let mut found = Vec::new();
    add(value, &mut found);
    found
}

/// The strings and numbers in `value` and then its keys, one to a line.
pub(crate) fn all_text(value: &Value) -> String {
    let (values, keys) = values_and_keys(value);
    values + keys.as_str()
}

/// The same without the keys.
pub(crate) fn values_text(value: &Value) -> String {
    values_and_keys(value).0
}

fn values_and_keys(value: &Value) -> (String, String) {
    let (mut values, mut keys) = (String::new(), String::new());
    for leaf in leaves(value) {
        match leaf {
            Leaf::Key(key) => keys.extend([key, "\n"]),
            Leaf::Text(text) => values.extend([text, "\n"]),
            Leaf::Number(number) => values.extend([&number.to_string(), "\n"]),
        }
    }
    (values, keys)
}

/// `value` with `new` in place of `old`, in every string and key.
pub fn replaced(value: &Value, old: &str, new: &str) -> Value {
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
