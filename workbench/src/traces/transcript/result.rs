//! A tool's result, as any format has it.

use serde_json::Value;

use super::fields::Fields;
use crate::traces::conversation::Returned;

#[derive(Debug, Clone, Default)]
pub(super) struct Outcome {
    /// Of its call.
    pub id: Option<String>,
    /// Of its tool.
    pub name: Option<String>,
    pub returned: Returned,
}

/// A request that repeats the history may have shortened its results.
impl PartialEq for Outcome {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Outcome {
    /// Of a message or a part, whose content is at one of these keys.
    pub(super) fn of(fields: Fields<'_>, keys: &[&str]) -> Self {
        let content = fields.any(keys);
        let mut text = content.map(text_of).unwrap_or_default();
        let error = fields.any(&["error", "error_text"]).filter(|it| !it.is_boolean());
        if let Some(error) = error.filter(|_| text.is_empty()) {
            text = text_of(error.get("message").unwrap_or(error));
        }
        let kind = content.and_then(|it| it["type"].as_str()).unwrap_or_default();
        let failed = ["error", "is_error", "error_text"].iter().any(|key| fields.is_set(key))
            || ["error", "failed"].contains(&fields.word("status").as_ref())
            || ["failed", "denied"].contains(&fields.word("outcome").as_ref())
            || ["error-text", "error-json", "execution-denied"].contains(&kind);
        // A message's `id` is its own, but for tau2-bench's.
        let has_own_id = !fields.has("requestor")
            && (fields.has("role") || fields.has("content") || fields.has("output"));
        let id = fields.any_text(&["tool_call_id", "tool_use_id", "call_id"]);
        let id = id.or_else(|| fields.any_text(&["id"]).filter(|_| !has_own_id));
        let name = fields.any_text(&["tool_name", "name", "function"]);
        let name = name.or_else(|| fields.inner("tool_call")?.text("function"));
        let (id, name) = (id.map(str::to_owned), name.map(str::to_owned));
        Self { id, name, returned: Returned { text, failed } }
    }
}

/// A string as it is, text parts joined, any other value as JSON.
pub(super) fn text_of(value: &Value) -> String {
    let parts = match value {
        Value::Null => return String::new(),
        Value::String(text) => return text.clone(),
        Value::Array(parts) if !parts.is_empty() => parts.iter().map(part_text).collect(),
        // Alone, an object with no `type` is data.
        _ => value.get("type").and_then(|_| part_text(value)).map(|it| vec![it]),
    };
    parts.map_or_else(|| value.to_string(), |it: Vec<String>| it.join("\n"))
}

/// None if it is data, and no part.
fn part_text(part: &Value) -> Option<String> {
    const OF_A_PART: [&str; 9] = [
        "type",
        "id",
        "annotations",
        "citations",
        "cache_control",
        "refusal",
        "providerOptions",
        "meta",
        "_meta",
    ];
    let fields = Fields(part.as_object()?);
    let keys: &[&str] = match fields.word("type").as_ref() {
        "text" | "input_text" | "output_text" | "error-text" => &["text", "content", "value"],
        "json" | "error-json" | "content" => &["value"],
        "image" | "image_url" | "input_image" => return Some("[image]".to_owned()),
        "" if !fields.has("id") => &["text", "json"],
        _ => return None,
    };
    let own = fields.0.iter().filter(|(key, it)| !it.is_null() && !OF_A_PART.contains(&&***key));
    fields.any(keys).filter(|_| own.count() == 1).map(text_of)
}
