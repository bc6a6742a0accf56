//! The strings in a JSON value.

use serde_json::Value;

/// Every string in `value`, at any depth. Keys are left out.
pub(crate) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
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
