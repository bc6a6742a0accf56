//! OpenAI's Responses.

use ironhide_workbench::unfinished_by;
use serde_json::{Value, json};

use super::api::{Api, Completion, Tool, items, take_arguments};

pub(super) struct Responses;

impl Api for Responses {
    fn path(&self) -> &'static str {
        "responses"
    }

    fn request(&self, system: &str, history: &[Value], tools: &[Tool<'_>]) -> Value {
        let mut request = json!({ "input": history });
        if !system.is_empty() {
            request["instructions"] = system.into();
        }
        if !tools.is_empty() {
            // Strict is the default here, and would make every argument required.
            request["tools"] = Value::from_iter(tools.iter().map(|Tool { name, description, schema }| {
                json!({ "type": "function", "name": name, "description": description, "parameters": schema, "strict": false })
            }));
        }
        request
    }

    fn read(&self, body: &Value) -> Option<Completion> {
        let mut read = Completion::default();
        let mut history = body["output"].as_array()?.clone();
        for item in &mut history {
            match item["type"].as_str().unwrap_or_default() {
                "reasoning" => {}
                "function_call" => {
                    let args = take_arguments(&mut item["arguments"]);
                    read.calls.push((item["call_id"].clone(), item["name"].clone(), args));
                }
                "message" => {
                    let mut text = item["content"].as_str().unwrap_or_default().to_owned();
                    for part in items(&item["content"]) {
                        let said = part["text"].as_str().or(part["refusal"].as_str());
                        text += said.unwrap_or_default();
                        read.extras
                            .push(if said.is_some() { &part["annotations"] } else { part }.clone());
                    }
                    read.texts.push(text);
                }
                other => read.unsent.push((other.to_owned(), item.clone())),
            }
        }
        let is_whole = |it: &Value| it["status"].as_str().is_none_or(|it| it == "completed");
        if !is_whole(body) || !history.iter().all(is_whole) {
            let reason = body["incomplete_details"]["reason"].as_str().or(body["status"].as_str());
            read.unfinished =
                reason.and_then(|it| unfinished_by(it, 0)).or(unfinished_by("incomplete", 0));
        }
        Some(Completion { history, ..read })
    }

    fn results(&self, results: Vec<(&Value, &str, bool)>) -> Vec<Value> {
        let item = |(id, text, _)| json!({ "type": "function_call_output", "call_id": id, "output": text });
        results.into_iter().map(item).collect()
    }
}
