//! `--agent-cmd`: the agent contract as JSON lines, for an agent in any language.

use async_trait::async_trait;

use super::process::{Conversation, command_from};
use crate::agent::{Agent, Answer, Prompt, Stop};
use crate::support::http::read_json;
use crate::support::{Error, excerpt};

pub(super) struct CommandAgent {
    line: String,
    running: Option<Conversation>,
}

impl CommandAgent {
    pub(super) fn new(line: &str) -> Self {
        Self { line: line.to_owned(), running: None }
    }
}

#[async_trait(?Send)]
impl Agent for CommandAgent {
    async fn ready(&mut self) -> Result<(), Error> {
        match &self.running {
            Some(running) => running.process.output.clear(),
            None => self.running = Some(Conversation::start(command_from(&self.line)?)?),
        }
        Ok(())
    }

    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        let running = self.running.as_mut().expect("it is ready");
        let line = running.ask(&prompt.contract()).await?;
        let answer = read_json(&line).map_err(|_| {
            let line = excerpt(&String::from_utf8_lossy(&line));
            Stop::because(format!(
                "the agent wrote `{line}`, which is not a line of JSON; logs go to standard error"
            ))
        })?;
        running.require_silence()?;
        Answer::read(&answer)
    }

    /// After any interruption its lines may be out of step with ours, so it is started afresh.
    async fn abandon_run(&mut self) -> String {
        match self.running.take() {
            Some(running) => running.process.output.tail().await,
            None => String::new(),
        }
    }

    async fn stop(&mut self) {
        if let Some(running) = self.running.take() {
            running.end().await;
        }
    }
}
