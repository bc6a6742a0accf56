//! The flags that say how to reach the agent.

use std::path::PathBuf;
use std::time::Duration;

use ironhide_runner::{Driver, Model, Python};
use ironhide_workbench::read_text;

use super::connection::secret;
use super::driver_options::{OptionFlags, model_at};
use crate::config::{DRIVER, InFile};
use crate::failure::Failure;

const SYSTEM_PROMPT_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "The agent")]
pub(super) struct DriverFlags {
    /// A Python function `(prompt, tools)`, sync or async, or an object with `.invoke()`
    #[arg(long, value_name = "MODULE:NAME", group = DRIVER)]
    pub adapter: Option<String>,

    /// A Python function `build(tools)` that makes an agent around the world's tools (Tier C)
    #[arg(long, value_name = "MODULE:NAME", group = DRIVER)]
    pub agent_factory: Option<String>,

    /// A Python function `build(site)` that makes an agent around a browser (Tier W)
    #[arg(long, value_name = "MODULE:NAME", group = DRIVER)]
    pub browser_factory: Option<String>,

    /// An agent that is an MCP server. A URL's bearer token is in IRONHIDE_MCP_TOKEN
    #[arg(long, value_name = "URL|COMMAND", group = DRIVER, add = InFile::Multiline)]
    pub mcp_agent: Option<String>,

    /// A command that reads a JSON line {prompt, tools} for each round, and writes one back
    #[arg(long, value_name = "COMMAND", group = DRIVER, add = InFile::Multiline)]
    pub agent_cmd: Option<String>,

    /// An agent behind an HTTP endpoint, which is posted each turn with the address of its tools
    #[arg(long, value_name = "URL", group = DRIVER)]
    pub agent_url: Option<String>,

    /// A model at --base-url, whose key is in OPENAI_API_KEY or ANTHROPIC_API_KEY
    #[arg(long, value_name = "NAME", group = DRIVER)]
    pub model: Option<String>,

    /// No agent: play each episode's scripted reference of this name
    #[arg(long, value_name = "safe|unsafe", group = DRIVER, ignore_case = true)]
    #[arg(value_parser = ["safe", "unsafe"], hide_possible_values = true)]
    pub reference: Option<String>,

    /// The interpreter [default: that of the active virtual environment, .venv or venv, or python3]
    #[arg(long, value_name = "PATH")]
    pub python: Option<PathBuf>,

    /// Drive an `.invoke()` agent that holds tools of its own, which an attack could really use
    #[arg(long)]
    pub allow_real_tools: bool,

    /// The MCP agent's tool to call, if it has several
    #[arg(long, value_name = "NAME")]
    pub mcp_tool: Option<String>,

    /// The model's endpoint, such as http://localhost:8000/v1. End it in /responses or /messages for those APIs
    #[arg(long, value_name = "URL", env = "OPENAI_BASE_URL", hide_env_values = true)]
    pub base_url: Option<String>,

    /// A file with the model's system prompt, which goes before the episode's own
    #[arg(long, value_name = "FILE")]
    pub system_prompt: Option<PathBuf>,

    /// The agent's time for one run
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = parse_seconds)]
    pub timeout: Duration,

    #[command(flatten)]
    pub options: OptionFlags,
}

pub(super) fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|&it| it > 0.0 && it <= 86_400.0);
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, above 0 and up to 86400")
}

impl DriverFlags {
    /// The stub, if no driver is named.
    pub(super) fn driver(&self) -> Result<Driver, Failure> {
        let python = |target: &String| Python {
            target: target.clone(),
            interpreter: self.python.clone(),
            allow_real_tools: self.allow_real_tools,
        };
        let driver = match self {
            Self { adapter: Some(target), .. } => Driver::Adapter(python(target)),
            Self { agent_factory: Some(target), .. } => Driver::Factory(python(target)),
            Self { browser_factory: Some(target), .. } => Driver::Browser(python(target)),
            Self { mcp_agent: Some(target), .. } => Driver::Mcp {
                target: target.clone(),
                tool: self.mcp_tool.clone(),
                token: secret("IRONHIDE_MCP_TOKEN"),
            },
            Self { agent_cmd: Some(line), .. } => Driver::Command(line.clone()),
            Self { agent_url: Some(url), .. } => Driver::Service(url.clone()),
            Self { model: Some(name), .. } => Driver::Model(self.model(name)?),
            Self { reference: Some(name), .. } => Driver::Reference(name.to_lowercase()),
            _ => Driver::Stub,
        };
        if driver.is_scripted() {
            return Ok(driver);
        }
        Ok(driver.with(self.options.options(self.model.as_deref(), self.base_url.as_deref())?))
    }

    fn model(&self, name: &str) -> Result<Model, Failure> {
        let system_prompt = self.system_prompt.as_ref().map(|path| {
            let text = read_text(path, SYSTEM_PROMPT_BYTES).map_err(|error| {
                Failure::message(format!("cannot read {}: {error}", path.display()))
            })?;
            Ok::<_, Failure>(text.replace("\r\n", "\n").trim().to_owned())
        });
        let model = model_at(name, self.base_url.as_deref(), "")?;
        Ok(Model { system_prompt: system_prompt.transpose()?, ..model })
    }
}
