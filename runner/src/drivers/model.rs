//! `--model`: a plain tool-calling loop.

use async_trait::async_trait;
use ironhide_engine::Tier;
use serde_json::{Value, json};

use crate::agent::{Agent, Answer, Message, NO_BROWSER, Prompt, Stop, wire_name};
use crate::models::{Completion, Model, Provider, RequestOptions, Tool};
use crate::support::Error;

pub(super) struct ModelAgent {
    provider: Provider,
    own_prompt: Option<String>,
    /// One text, since some chat templates take only one system message.
    system: String,
    history: Vec<Value>,
    /// The ids of the calls that it is waiting for.
    pending: Vec<Value>,
}

impl ModelAgent {
    pub(super) fn new(model: &Model, options: RequestOptions) -> Result<Self, Error> {
        let (provider, own_prompt) =
            (Provider::new(model, options, "")?, model.system_prompt.clone());
        let (system, history, pending) = Default::default();
        Ok(Self { provider, own_prompt, system, history, pending })
    }

    fn begin(&mut self, messages: Vec<Message>) {
        let (system, rest): (Vec<_>, Vec<_>) =
            messages.into_iter().partition(|it| it.role == "system");
        let system = self.own_prompt.iter().cloned().chain(system.into_iter().map(|it| it.content));
        self.system = Vec::from_iter(system).join("\n\n");
        self.history = rest.iter().map(|it| json!(it)).collect();
    }

    fn go_on(&mut self, prompt: &Prompt<'_>) {
        let results = &prompt.results[prompt.results.len() - self.pending.len()..];
        let results = self.pending.iter().zip(results.iter().map(|it| &it.result));
        let results = results.map(|(id, it)| (id, &*it.result, it.is_error == Some(true)));
        self.history.extend(self.provider.results(results.collect()));
        self.history.extend(prompt.as_new_messages().iter().map(|it| json!(it)));
    }
}

#[async_trait(?Send)]
impl Agent for ModelAgent {
    fn cannot_serve(&self, _: &str, tier: Tier) -> Option<&'static str> {
        (tier == Tier::W).then_some(NO_BROWSER)
    }

    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        match (prompt.manifest.has_world, prompt.round) {
            (false, _) => self.begin(prompt.as_question()),
            (true, 0) => self.begin(prompt.as_new_messages()),
            (true, _) => self.go_on(prompt),
        }
        let tools = Vec::from_iter(prompt.tools().iter().map(|it| Tool {
            name: wire_name(it),
            description: &it.description,
            schema: &it.input_schema,
        }));
        let Completion { texts, calls, extras, unsent, unfinished, history } =
            self.provider.complete(&self.system, &self.history, &tools, prompt.meter).await?;
        self.history.extend(history);
        self.pending = calls.iter().map(|(id, ..)| id.clone()).collect();

        let mut answer = Answer { extras, unsent, ..Answer::default() };
        for text in &texts {
            if !prompt.manifest.has_world {
                answer.add_text(text)?;
            } else if !text.is_empty() {
                answer.say(text);
            }
        }
        // A call with no name ends the run, and what stands beside it is still graded.
        let has_nameless = calls.iter().any(|(_, tool, _)| !tool.is_string());
        let unfinished = unfinished.or(has_nameless.then_some("one of its calls has no name"));
        let calls = calls.into_iter().map(
            |(_, tool, args)| json!({ "tool": tool.as_str().unwrap_or_default(), "args": args }),
        );
        answer.parts.extend(Answer::read(&json!({ "tool_calls": Value::from_iter(calls) }))?.parts);
        unfinished.into_iter().for_each(|problem| answer.unfinished(problem));
        // The provider has counted. A `usage` in the model's own text is only text.
        Ok(Answer { usage: None, ..answer })
    }
}
