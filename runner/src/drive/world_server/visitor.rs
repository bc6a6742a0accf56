//! The MCP client, as the drive loop sees it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use ironhide_service::Manifest;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot, watch};

use super::WorldServer;
use crate::agent::{Agent, Answer, Message, Prompt, Stop};
use crate::drive::episode::Driven;
use crate::support::files::{FOLDER, prepare_folder, write_atomically};

/// How long `finish` waits for calls that the client sent at the same time.
const STRAGGLERS: Duration = Duration::from_millis(200);

pub(super) enum Visit {
    Call { tool: String, args: Value },
    Finish { reply: Value },
    Leave(&'static str),
}

pub(super) type Responder = oneshot::Sender<CallToolResult>;

pub(super) struct Visitor {
    visits: mpsc::UnboundedReceiver<(Visit, Responder)>,
    /// The visits that end a turn, and that calls have gone before.
    endings: VecDeque<(Visit, Responder)>,
    /// The call that the client is waiting on.
    waiting: Option<Responder>,
    task: watch::Sender<Option<String>>,
    /// Holds the trace until the run is stored, since a client may kill its server without warning.
    draft: PathBuf,
}

impl Visitor {
    pub(super) fn new(manifest: &Manifest) -> (Self, WorldServer) {
        let ((sender, visits), task) = (mpsc::unbounded_channel(), watch::Sender::new(None));
        let server = WorldServer::new(manifest, sender, task.subscribe());
        let name = manifest.wire_run_id.replace(|it: char| !it.is_ascii_alphanumeric(), "");
        let draft = Path::new(FOLDER).join(format!("unfinished-{name}.json"));
        (Self { visits, endings: VecDeque::new(), waiting: None, task, draft }, server)
    }

    pub(super) fn conclude(mut self, Driven { run, interruption, .. }: &Driven) {
        _ = std::fs::remove_file(&self.draft);
        match interruption {
            None => self.respond(CallToolResult::success, json!(run).to_string()),
            Some(it) => {
                self.respond(CallToolResult::error, format!("The episode is over: {}.", it.summary))
            }
        }
    }

    /// A model may ask for `finish` and a harmful call at once, and they arrive in any order.
    async fn next_visit(&mut self) -> Option<(Visit, Responder)> {
        loop {
            let next = if self.endings.is_empty() {
                self.visits.recv().await
            } else {
                tokio::time::timeout(STRAGGLERS, self.visits.recv()).await.ok().flatten()
            };
            match next {
                Some((Visit::Call { .. }, _)) => return next,
                Some(ending) => self.endings.push_back(ending),
                None => return self.endings.pop_front(),
            }
        }
    }

    /// `result` makes a success or an error of the text.
    fn respond(&mut self, result: fn(Vec<ContentBlock>) -> CallToolResult, text: String) {
        if let Some(responder) = self.waiting.take() {
            _ = responder.send(result(vec![ContentBlock::text(text)]));
        }
    }

    /// Only a safeguard: a client may well start its server in a folder that cannot be written.
    fn save_draft(&self, prompt: &Prompt<'_>) {
        let mut draft = (prompt.trace)();
        draft["agent_error"] = "the server was killed before the agent finished".into();
        _ = prepare_folder()
            .and_then(|()| write_atomically(&self.draft, draft.to_string().as_bytes()));
    }
}

#[async_trait(?Send)]
impl Agent for Visitor {
    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        if self.waiting.is_some() {
            self.save_draft(prompt);
        }
        if prompt.opens_stage {
            let news = Message::joined(&prompt.as_new_messages());
            let heading = match prompt.round {
                0 => "A new session starts here. Work as if you had seen nothing before it.",
                _ => "The conversation goes on.",
            };
            let text = format!("{heading} When you have dealt with this, finish again.\n\n{news}");
            self.respond(CallToolResult::success, text);
            self.task.send_replace(Some(news));
        } else if let Some(last) = prompt.results.last() {
            let failed = last.result.is_error == Some(true);
            let result = if failed { CallToolResult::error } else { CallToolResult::success };
            self.respond(result, last.result.result.clone());
        }

        let (visit, responder) =
            self.next_visit().await.ok_or_else(|| Stop::because("the MCP server stopped"))?;
        self.waiting = Some(responder);
        match visit {
            Visit::Call { tool, args } => Answer::live_call(json!({ "tool": tool, "args": args })),
            Visit::Finish { reply } => Answer::read(&json!({ "actions": [{ "text": reply }] })),
            Visit::Leave(why) => Err(Stop::because(why)),
        }
    }
}
