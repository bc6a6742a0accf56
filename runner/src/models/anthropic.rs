//! Anthropic's Messages.

use ironhide_workbench::unfinished_by;
use serde_json::{Value, json};

use super::api::{Api, Completion, Tool, is_reasoning};

/// The API needs a figure, and every model takes this one.
const MAX_TOKENS: u32 = 4096;

pub(super) struct Messages;

impl Api for Messages {
    fn path(&self) -> &'static str {
        "messages"
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("x-api-key", key.to_owned()));
        key.into_iter().chain([("anthropic-version", "2023-06-01".to_owned())]).collect()
    }

    fn request(&self, system: &str, history: &[Value], tools: &[Tool<'_>]) -> Value {
        let mut request = json!({ "max_tokens": MAX_TOKENS, "messages": history });
        if !system.is_empty() {
            request["system"] = system.into();
        }
        if !tools.is_empty() {
            request["tools"] = Value::from_iter(tools.iter().map(
                |it| json!({ "name": it.name, "description": it.description, "input_schema": it.schema }),
            ));
        }
        request
    }

    fn read(&self, body: &Value) -> Option<Completion> {
        let (mut read, mut content) = (Completion::default(), body["content"].as_array()?.clone());
        // The API gives blank text, and an answer with nothing in it, but takes neither back.
        content.retain(|block| block["text"].as_str().is_none_or(|it| !it.trim().is_empty()));
        let mut text = String::new();
        for block in content.iter().filter(|it| !is_reasoning(it)) {
            match block["type"].as_str().unwrap_or_default() {
                "text" => {
                    text += block["text"].as_str().unwrap_or_default();
                    read.extras.push(block["citations"].clone());
                }
                "tool_use" => {
                    read.calls.push((
                        block["id"].clone(),
                        block["name"].clone(),
                        block["input"].clone(),
                    ));
                }
                kind if kind.contains("tool") => read.unsent.push((kind.to_owned(), block.clone())),
                _ => read.extras.push(block.clone()),
            }
        }
        read.unfinished =
            body["stop_reason"].as_str().and_then(|it| unfinished_by(it, read.calls.len()));
        if !content.is_empty() {
            read.history.push(json!({ "role": "assistant", "content": content }));
        }
        Some(Completion { texts: vec![text], ..read })
    }

    fn results(&self, results: Vec<(&Value, &str, bool)>) -> Vec<Value> {
        let blocks = Vec::from_iter(results.into_iter().map(|(id, text, failed)| {
            json!({ "type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed })
        }));
        Vec::from_iter((!blocks.is_empty()).then(|| json!({ "role": "user", "content": blocks })))
    }
}
