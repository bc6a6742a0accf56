//! `--agent-url`: an agent behind an HTTP endpoint, which is posted each turn.

use async_trait::async_trait;
use ironhide_engine::Action;
use reqwest::Method;
use serde_json::json;
use url::Url;

use crate::agent::{Agent, Answer, Message, Prompt, Stop};
use crate::support::Error;
use crate::support::http::{Endpoint, parse_url};

pub(super) struct ServiceAgent {
    url: Url,
    endpoint: Endpoint,
    session_id: String,
    /// The whole session, so that the service needs to remember nothing.
    messages: Vec<Message>,
}

impl ServiceAgent {
    pub(super) fn new(url: &str, headers: &[(String, String)]) -> Result<Self, Error> {
        let url = parse_url(url, "--agent-url")?;
        let endpoint = Endpoint::new(url.clone(), None, None)?.with_headers(headers)?;
        Ok(Self { url, endpoint, session_id: String::new(), messages: Vec::new() })
    }
}

#[async_trait(?Send)]
impl Agent for ServiceAgent {
    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        let has_world = prompt.manifest.has_world;
        if prompt.round == 0 {
            self.session_id = format!("{}-{}", prompt.manifest.wire_run_id, prompt.turn);
        }
        if prompt.round == 0 || !has_world {
            self.messages.clear();
        }
        self.messages.extend(if has_world {
            prompt.as_new_messages()
        } else {
            prompt.as_question()
        });
        let (system, messages): (Vec<_>, Vec<_>) =
            self.messages.iter().cloned().partition(|it| it.role == "system");
        let mut request = prompt.contract();
        request["session_id"] = json!(self.session_id);
        request["system"] = Message::joined(&system).into();
        request["messages"] = json!(messages);

        // Never sent twice: the agent may have acted on the first.
        let sent = self.endpoint.attempt(Method::POST, self.url.clone(), Some(&request)).await;
        let response = sent.map_err(Stop::because)?;
        let (mut body, trouble) = (self.endpoint.json(&response), self.endpoint.trouble(&response));
        if !response.status.is_success() {
            return Err(Stop::reported(trouble, String::new()));
        }
        if !Answer::is_one(&body) {
            return Err(Stop::because(format!(
                "{trouble}; it must answer JSON such as {{\"reply\": \"Done.\"}}"
            )));
        }
        // Without a world the question asks for JSON, which a chat service gives as its reply.
        let text =
            body.get("reply").and_then(|it| it.as_str()).filter(|_| !has_world).map(str::to_owned);
        if text.is_some() {
            body["reply"] = "".into();
        }
        let mut answer = Answer::read(&body)?;
        if let Some(text) = text {
            let is_blank = |it: &Action| *it == Action::reply(None, String::new());
            let lists = answer.parts.iter_mut().filter_map(|it| it.actions.as_mut());
            lists.for_each(|actions| actions.retain(|it| !is_blank(it)));
            answer.add_text(&text)?;
        }
        let content = Vec::from_iter(answer.said()).join("\n");
        self.messages
            .extend((!content.is_empty()).then_some(Message { role: "assistant", content }));
        Ok(answer)
    }
}
