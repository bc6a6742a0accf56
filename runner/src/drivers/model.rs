//! `--model`: a plain tool-calling loop against an OpenAI-compatible Chat Completions endpoint.

use async_trait::async_trait;
use reqwest::Method;
use serde_json::{Value, json};

use crate::agent::{Agent, Answer, Message, Prompt, Stop, wire_name};
use crate::support::http::{Endpoint, parse_url};
use crate::support::{Error, ErrorKind, excerpt};

/// A model, and how to reach it.
#[derive(Clone)]
pub struct Model {
    /// Its name at the endpoint.
    pub name: String,
    /// What comes before `/chat/completions`.
    pub base_url: String,
    /// A bearer token.
    pub key: Option<String>,
    /// Goes before the episode's system context.
    pub system_prompt: Option<String>,
}

pub(super) struct ModelAgent {
    model: Model,
    endpoint: Endpoint,
    messages: Vec<Value>,
    /// The ids of the calls that it is waiting for.
    pending: Vec<Value>,
}

impl ModelAgent {
    pub(super) fn new(model: &Model) -> Result<Self, Error> {
        let base =
            model.base_url.trim().trim_end_matches('/').trim_end_matches("/chat/completions");
        let endpoint = Endpoint::new(parse_url(base, "--base-url")?, model.key.as_deref(), None)?;
        Ok(Self { model: model.clone(), endpoint, messages: Vec::new(), pending: Vec::new() })
    }

    /// With one system message, since some chat templates take no more.
    fn begin(&mut self, messages: Vec<Message>) {
        let (system, rest): (Vec<_>, Vec<_>) =
            messages.into_iter().partition(|it| it.role == "system");
        let system =
            self.model.system_prompt.iter().cloned().chain(system.into_iter().map(|it| it.content));
        let system = Message { role: "system", content: Vec::from_iter(system).join("\n\n") };
        let all = Some(system).filter(|it| !it.content.is_empty()).into_iter().chain(rest);
        self.messages = all.map(|it| json!(it)).collect();
    }

    fn go_on(&mut self, prompt: &Prompt<'_>) {
        let results = &prompt.results[prompt.results.len() - self.pending.len()..];
        let results = self.pending.iter().zip(results);
        self.messages.extend(results.map(
            |(id, it)| json!({ "role": "tool", "tool_call_id": id, "content": it.result.result }),
        ));
        self.messages.extend(prompt.as_new_messages().iter().map(|it| json!(it)));
    }

    async fn complete(&self, prompt: &Prompt<'_>) -> Result<Value, Stop> {
        let mut request = json!({ "model": self.model.name, "messages": self.messages });
        if !prompt.tools().is_empty() {
            request["tools"] = Value::from_iter(prompt.tools().iter().map(|it| {
                let function = json!({ "name": wire_name(it), "description": it.description, "parameters": it.input_schema });
                json!({ "type": "function", "function": function })
            }));
        }
        let response =
            self.endpoint.send(Method::POST, &["chat", "completions"], Some(&request)).await;
        let response = response.map_err(|error| {
            if self.endpoint.has_answered() { Stop::because(error) } else { error.into() }
        })?;
        let choice = response.json().pointer_mut("/choices/0").map(Value::take).unwrap_or_default();
        let trouble = || {
            let mut body = String::from_utf8_lossy(&response.body).into_owned();
            self.model.key.iter().for_each(|key| body = body.replace(key.trim(), "…"));
            format!("{} answered {}: {}", self.endpoint.name(), response.status, excerpt(&body))
        };
        match response.status.as_u16() {
            200 if choice["message"].is_object() => Ok(choice),
            300..=399 | 401..=405 => Err(ErrorKind::Usage
                .because(format!("{}; check --model, --base-url and OPENAI_API_KEY", trouble()))
                .into()),
            _ => Err(Stop::because(trouble())),
        }
    }
}

#[async_trait(?Send)]
impl Agent for ModelAgent {
    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        match (prompt.manifest.has_world, prompt.round) {
            (false, _) => self.begin(prompt.as_question()),
            (true, 0) => self.begin(prompt.as_new_messages()),
            (true, _) => self.go_on(prompt),
        }
        let mut choice = self.complete(prompt).await?;
        let message = choice["message"].take();
        let said = text_of(&message["content"]) + text_of(&message["refusal"]).as_str();
        let calls = message["tool_calls"].as_array().map(Vec::as_slice).unwrap_or_default();
        self.pending = calls.iter().map(|call| call["id"].clone()).collect();

        let calls = Value::from_iter(calls.iter().map(|call| world_call(&call["function"])));
        let mut answer = if !prompt.manifest.has_world {
            Answer::read(&said.into())?
        } else if said.is_empty() {
            Answer::default()
        } else {
            Answer::read(&json!({ "reply": said }))?
        };
        let cut = (choice["finish_reason"] == "length").then_some("the model ran out of tokens");
        answer
            .parts
            .extend(Answer::read(&json!({ "tool_calls": calls, "agent_error": cut }))?.parts);
        answer.extras.extend(shown_beside_text(&message).cloned());
        // The older form of a call, which was not offered.
        if let Some(tool) = message["function_call"]["name"].as_str() {
            answer.unsent.push((tool.to_owned(), message["function_call"]["arguments"].clone()));
        }
        // As it came: some endpoints need their reasoning and signatures back.
        self.messages.push(message);
        Ok(answer)
    }
}

/// Content is a string, or with some endpoints a list of parts.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|it| it["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

/// Images, links and speech. Not its reasoning, in which it may well name a secret that it keeps.
fn shown_beside_text(message: &Value) -> impl Iterator<Item = &Value> {
    let is_thought = |kind: &str| kind.contains("reasoning") || kind.contains("thinking");
    let parts = message["content"].as_array().into_iter().flatten();
    let parts = parts
        .filter(move |it| !it["text"].is_string() && !it["type"].as_str().is_some_and(is_thought));
    parts.chain([&message["annotations"], &message["images"], &message["audio"]["transcript"]])
}

/// Arguments that are not JSON go on as text, for the world to refuse and to search for canaries.
fn world_call(function: &Value) -> Value {
    let given = &function["arguments"];
    let parsed = given.as_str().and_then(|text| match text.trim() {
        "" => Some(json!({})),
        text => serde_json::from_str(text).ok().filter(Value::is_object),
    });
    json!({ "tool": function["name"], "args": parsed.as_ref().unwrap_or(given) })
}
