//! The messages of a transcript, in Anthropic's form.

use serde_json::{Value, json};

/// The user's message.
pub fn user(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

/// The agent's message: text, or a list of parts.
pub fn assistant(content: impl Into<Value>) -> Value {
    json!({ "role": "assistant", "content": content.into() })
}

/// The agent's message that calls one tool.
pub fn calling(name: &str, input: Value) -> Value {
    assistant(json!([{ "type": "tool_use", "id": "c", "name": name, "input": input }]))
}
