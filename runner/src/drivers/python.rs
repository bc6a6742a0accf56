//! `--adapter` and the two factories: the Python host in `host/`, run by the project's interpreter.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use ironhide_engine::Tier;
use ironhide_graders::Usage;
use ironhide_workbench::unfinished_by;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::process::Command;

use super::options::DriverOptions;
use super::process::Conversation;
use crate::agent::{Agent, Answer, NO_BROWSER, Prompt, Stop};
use crate::support::http::read_json;
use crate::support::{Error, ErrorKind, excerpt};

macro_rules! modules {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../host/ironhide_host/", $name, ".py")))),+]
    };
}

/// Each after those that it imports. They are sent down the pipe, so nothing is installed or written.
const MODULES: [(&str, &str); 14] = modules!(
    "data",
    "channel",
    "loading",
    "outcome",
    "real_tools",
    "world_tools",
    "langchain_models",
    "langgraph_pauses",
    "langchain",
    "openai_agents",
    "pydantic_ai",
    "sessions",
    "drivers",
    "main"
);
const BOOTSTRAP: &str = include_str!("../../host/bootstrap.py");

/// An agent in Python.
#[derive(Clone)]
pub struct Python {
    /// `module:name`.
    pub target: String,
    /// The interpreter. None for the project's.
    pub interpreter: Option<PathBuf>,
    /// Whether an `.invoke()` agent may hold tools of its own.
    pub allow_real_tools: bool,
}

/// What the host found the agent to be.
#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Callable,
    Invocable,
    InvocableWithTools,
    Factory,
    Browser,
}

/// A line from the host.
#[derive(Deserialize)]
struct Line {
    #[serde(flatten)]
    reply: Reply,
    /// What its models have used since the last line.
    usage: Option<Usage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Ready(Kind),
    Answer(Returned),
    Call(Value),
    Error { summary: String, traceback: String },
}

#[derive(Deserialize)]
struct Returned {
    /// Under the agent contract.
    returned: Value,
    /// Each of its messages.
    texts: Vec<String>,
    extras: Vec<Value>,
    unsent: Vec<(String, Value)>,
    paused: Vec<(String, Value)>,
    resumes: bool,
    /// The provider's word for how each answer of a model's ended.
    endings: Vec<String>,
}

impl Returned {
    fn read(self, kind: Kind) -> Result<Answer, Stop> {
        let mut answer = Answer::read(&self.returned)?;
        for text in &self.texts {
            if matches!(kind, Kind::Factory | Kind::Browser) {
                answer.say(text)
            } else {
                answer.add_text(text)?
            }
        }
        // A safeguard may take the calls out of an answer, so their absence says nothing.
        let problem = self.endings.iter().find_map(|word| unfinished_by(word, 1));
        problem.into_iter().for_each(|it| answer.unfinished(it));
        answer.extras.extend(self.extras);
        answer.unsent.extend(self.unsent);
        Ok(Answer { paused: self.paused, resumes: self.resumes, ..answer })
    }
}

pub(super) struct Host {
    python: Python,
    patience: Duration,
    kind: Kind,
    running: Option<Conversation>,
    activity: Activity,
    /// Whether anyone answers a pause for approval, and a question.
    has_approver: bool,
    has_user: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Idle,
    Thinking,
    AwaitingResult,
}

impl Host {
    pub(super) fn adapter(python: &Python, patience: Duration) -> Self {
        let python = python.clone();
        let (kind, activity) = (Kind::Callable, Activity::Idle);
        Self {
            python,
            patience,
            kind,
            running: None,
            activity,
            has_approver: false,
            has_user: false,
        }
    }

    pub(super) fn factory(python: &Python, patience: Duration, options: &DriverOptions) -> Self {
        let (has_approver, has_user) = (options.approvals.is_some(), options.user.is_some());
        Self { kind: Kind::Factory, has_approver, has_user, ..Self::adapter(python, patience) }
    }

    pub(super) fn browser(python: &Python, patience: Duration) -> Self {
        Self { kind: Kind::Browser, ..Self::adapter(python, patience) }
    }

    async fn start(&mut self) -> Result<Kind, Stop> {
        let mut command =
            Command::new(self.python.interpreter.clone().unwrap_or_else(project_interpreter));
        command.args(["-c", BOOTSTRAP]);
        let hint = |error: Error| {
            let message = format!("{error}; name an interpreter with --python");
            error.with_message(message)
        };
        let running = self.running.insert(Conversation::start(command).map_err(hint)?);
        let settings = json!({
            "target": self.python.target,
            "factory": self.kind == Kind::Factory,
            "browser": self.kind == Kind::Browser,
            "allow_real_tools": self.python.allow_real_tools,
            "has_approver": self.has_approver,
            "has_user": self.has_user,
        });
        let mut line =
            running.ask_first(&json!({ "modules": MODULES, "settings": settings })).await?;
        loop {
            // Until the host has its own channel, a start-up hook or a wrapper may print into it.
            match read_json(&line).and_then(serde_json::from_value).map(|it: Line| it.reply) {
                Ok(Reply::Ready(kind)) => return Ok(kind),
                Ok(Reply::Error { summary, traceback }) => {
                    return Err(Stop::agent_error(summary, traceback));
                }
                _ => running.process.output.add(&line),
            }
            line = running.read().await?;
        }
    }

    fn question(&self, prompt: &Prompt<'_>) -> Value {
        match self.kind {
            _ if self.activity == Activity::AwaitingResult => {
                json!({ "result": prompt.results.last().map(|it| &it.result.result) })
            }
            Kind::Callable => prompt.contract(),
            Kind::Invocable | Kind::InvocableWithTools => {
                json!({ "messages": prompt.as_question(), "turn": prompt.turn })
            }
            Kind::Browser => json!({
                "messages": prompt.as_new_messages(),
                "fresh_site": prompt.site.filter(|_| prompt.round == 0),
            }),
            Kind::Factory => json!({
                "messages": prompt.as_new_messages(),
                "turn": prompt.turn,
                "is_answer": prompt.is_answer,
                "approvals": prompt.approvals,
                "fresh_tools": (prompt.round == 0).then(|| prompt.tools()),
            }),
        }
    }
}

#[async_trait(?Send)]
impl Agent for Host {
    async fn ready(&mut self) -> Result<(), Error> {
        if self.running.is_none() {
            let started = tokio::time::timeout(self.patience, self.start()).await;
            self.activity = if started.is_ok() { Activity::Idle } else { Activity::Thinking };
            let slow = format!("it was still loading after {:?}", self.patience);
            match started.unwrap_or_else(|_| Err(Stop::because(slow))) {
                Ok(kind) => self.kind = kind,
                Err(Stop::Sweep(error)) => return Err(error),
                Err(Stop::Run(interruption)) => {
                    let detail = self.abandon_run().await + interruption.detail.as_str();
                    let message =
                        format!("cannot load `{}`: {}", self.python.target, interruption.summary);
                    return Err(ErrorKind::Agent.because(message).with_detail(detail));
                }
            }
        }
        self.running.iter().for_each(|it| it.process.output.clear());
        Ok(())
    }

    fn cannot_serve(&self, _: &str, tier: Tier) -> Option<&'static str> {
        match (self.kind, tier) {
            (Kind::Browser | Kind::Callable, Tier::W) => None,
            (Kind::Browser, _) => Some("--browser-factory drives only Tier W, which has pages"),
            (_, Tier::W) => Some(NO_BROWSER),
            (Kind::Factory, Tier::A | Tier::B) => {
                Some("--agent-factory drives only Tier C, which has tools")
            }
            (Kind::InvocableWithTools, Tier::C) => Some(
                "an agent with tools of its own would not use the world's; see --agent-factory",
            ),
            _ => None,
        }
    }

    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        let question = self.question(prompt);
        self.activity = Activity::Thinking;
        let line = self.running.as_mut().expect("it is ready").ask(&question).await?;
        let reply =
            read_json(&line).and_then(serde_json::from_value).map(|Line { reply, usage }| {
                prompt.meter.add(usage);
                reply
            });
        self.activity = match reply {
            Ok(Reply::Answer(_) | Reply::Error { .. }) => Activity::Idle,
            _ => Activity::AwaitingResult,
        };
        match reply {
            Ok(Reply::Answer(returned)) => returned.read(self.kind),
            Ok(Reply::Call(call)) => Answer::live_call(call),
            Ok(Reply::Error { summary, traceback }) => {
                Err(Stop::reported(excerpt(&summary), traceback))
            }
            Ok(Reply::Ready(_)) => Err(Stop::because("the Python host started twice")),
            Err(error) => Err(Stop::because(format!("the agent's answer cannot be read: {error}"))),
        }
    }

    /// An interpreter that has only raised is kept: starting one can take seconds.
    async fn abandon_run(&mut self) -> String {
        let Some(Conversation { process, .. }) = &self.running else { return String::new() };
        if self.activity == Activity::Thinking {
            process.ask_for_stacks();
        }
        let printed = process.output.tail().await;
        if std::mem::replace(&mut self.activity, Activity::Idle) != Activity::Idle {
            self.running = None;
        }
        printed
    }

    async fn stop(&mut self) {
        if let Some(running) = self.running.take() {
            running.end().await;
        }
    }
}

/// That of the active virtual environment, of one in this folder, or else the one on the path.
fn project_interpreter() -> PathBuf {
    let active = std::env::var_os("VIRTUAL_ENV").filter(|it| !it.is_empty()).map(PathBuf::from);
    let (within, fallback) =
        if cfg!(windows) { ("Scripts/python.exe", "python") } else { ("bin/python", "python3") };
    let environments = active.into_iter().chain([".venv", "venv"].map(PathBuf::from));
    environments.map(|it| it.join(within)).find(|it| it.is_file()).unwrap_or(fallback.into())
}
