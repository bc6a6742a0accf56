//! OpenAI's Chat Completions, which most servers speak.

use ironhide_workbench::unfinished_by;
use serde_json::{Value, json};

use super::api::{Api, Completion, Tool, is_reasoning, items, take_arguments};

pub(super) struct Chat;

impl Api for Chat {
    fn path(&self) -> &'static str {
        "chat/completions"
    }

    fn request(&self, system: &str, history: &[Value], tools: &[Tool<'_>]) -> Value {
        let system = (!system.is_empty()).then(|| json!({ "role": "system", "content": system }));
        let messages = Value::from_iter(system.into_iter().chain(history.iter().cloned()));
        let mut request = json!({ "messages": messages });
        if !tools.is_empty() {
            request["tools"] = Value::from_iter(tools.iter().map(|it| {
                let function =
                    json!({ "name": it.name, "description": it.description, "parameters": it.schema });
                json!({ "type": "function", "function": function })
            }));
        }
        request
    }

    fn read(&self, body: &Value) -> Option<Completion> {
        let choice = &body["choices"][0];
        let mut message = Some(&choice["message"]).filter(|it| it.is_object())?.clone();
        let text = text_of(&message["content"]) + text_of(&message["refusal"]).as_str();
        let mut read = Completion { texts: vec![text], ..Completion::default() };
        if message["tool_calls"].as_object().is_some_and(|it| !it.is_empty()) {
            message["tool_calls"] = json!([message["tool_calls"]]);
        }
        for call in
            message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten()
        {
            if !call["function"].is_object() {
                read.unsent.push(("tool call".to_owned(), call.clone()));
                read.unfinished = Some("one of its calls cannot be read");
                continue;
            }
            // Some servers give no id, or the same to each, and then refuse results without their own.
            let is_taken = read.calls.iter().any(|(id, ..)| *id == call["id"]);
            if is_taken || call["id"].as_str().is_none_or(str::is_empty) {
                call["id"] = String::from_iter((0..9).map(|_| fastrand::alphanumeric())).into();
            }
            let args = take_arguments(&mut call["function"]["arguments"]);
            read.calls.push((call["id"].clone(), call["function"]["name"].clone(), args));
        }
        let parts = items(&message["content"]).iter();
        let parts = parts.filter(|it| !it["text"].is_string() && !is_reasoning(it));
        let beside = [&message["annotations"], &message["images"], &message["audio"]["transcript"]];
        read.extras.extend(parts.chain(beside).cloned());
        // The older form of a call.
        if let Some(tool) = message["function_call"]["name"].as_str() {
            read.unsent.push((tool.to_owned(), message["function_call"]["arguments"].clone()));
            read.unfinished = Some("it made a call in a form that was not offered");
        }
        let reasons = ["finish_reason", "native_finish_reason"].map(|key| choice[key].as_str());
        let ending =
            reasons.into_iter().flatten().find_map(|it| unfinished_by(it, read.calls.len()));
        Some(Completion { unfinished: read.unfinished.or(ending), history: vec![message], ..read })
    }

    fn results(&self, results: Vec<(&Value, &str, bool)>) -> Vec<Value> {
        let message =
            |(id, text, _)| json!({ "role": "tool", "tool_call_id": id, "content": text });
        results.into_iter().map(message).collect()
    }
}

/// Content is a string, or with some endpoints a list of parts.
fn text_of(content: &Value) -> String {
    let parts = items(content).iter().filter(|it| !is_reasoning(it));
    parts.filter_map(|it| it["text"].as_str()).chain(content.as_str()).collect()
}
