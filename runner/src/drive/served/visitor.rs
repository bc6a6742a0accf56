//! The MCP client, as the drive loop sees it.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::Duration;

use async_trait::async_trait;
use ironhide_service::{Manifest, ToolResult};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::agent::{Agent, Answer, Message, Prompt, Stop};
use crate::drive::played::Driven;
use crate::drive::world_server::{Responder, Visit, Visits, WorldServer, notice};
use crate::support::files::{FOLDER, prepare_folder, write_atomically};

/// How long `finish` waits for calls that the client sent at the same time.
const STRAGGLERS: Duration = Duration::from_millis(200);

pub(super) struct Visitor {
    visits: Visits,
    /// The visits that end a turn, and that calls have gone before.
    endings: VecDeque<(Visit, Responder)>,
    /// The call that the client is waiting on.
    waiting: Option<Responder>,
    task: watch::Sender<Option<String>>,
    /// Holds the trace until the run is stored, since a client may kill its server without warning.
    draft: PathBuf,
    /// Is told the task and the site, in Tier W.
    pub announce: Option<Box<dyn FnOnce(Value)>>,
}

impl Visitor {
    pub(super) fn new(manifest: &Manifest) -> (Self, WorldServer) {
        let ((server, visits), task) = (WorldServer::new(manifest), watch::Sender::new(None));
        let server = server.with_task(task.subscribe());
        let name = manifest.wire_run_id.replace(|it: char| !it.is_ascii_alphanumeric(), "");
        let draft = Path::new(FOLDER).join(format!("unfinished-{name}.json"));
        (
            Self { visits, endings: VecDeque::new(), waiting: None, task, draft, announce: None },
            server,
        )
    }

    pub(super) fn conclude(mut self, Driven { run, interruption, .. }: &Driven) {
        _ = std::fs::remove_file(&self.draft);
        match interruption {
            None => self.respond(notice(json!(run).to_string(), None)),
            Some(it) => {
                self.respond(notice(format!("The episode is over: {}.", it.summary), Some(true)))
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

    fn respond(&mut self, result: ToolResult) {
        if let Some(responder) = self.waiting.take() {
            _ = responder.send(result);
        }
    }
}

#[async_trait(?Send)]
impl Agent for Visitor {
    /// Only a safeguard: a client may well start its server in a folder that cannot be written.
    fn observe(&mut self, trace: &dyn Fn() -> Value) {
        if self.waiting.is_some() {
            let mut draft = trace();
            draft["agent_error"] = "the server was killed before the agent finished".into();
            _ = prepare_folder()
                .and_then(|()| write_atomically(&self.draft, draft.to_string().as_bytes()));
        }
    }

    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        if !prompt.new_turns.is_empty() {
            let news = Message::joined(&prompt.as_new_messages());
            let heading = match prompt.round {
                0 => "A new session starts here. Work as if you had seen nothing before it.",
                _ => "The conversation goes on.",
            };
            let text = format!("{heading} When you have dealt with this, finish again.\n\n{news}");
            self.respond(notice(text, None));
            if let Some((announce, mut site)) = self.announce.take().zip(prompt.site.cloned()) {
                site["task"] = news.as_str().into();
                announce(site);
            }
            self.task.send_replace(Some(news));
        } else if let Some(last) = prompt.results.last() {
            self.respond(last.result.clone());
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
