//! `--mcp-agent`: an agent that is an MCP server, with one tool that takes the episode.

use std::time::Duration;

use async_trait::async_trait;
use ironhide_engine::Tier;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ErrorCode, JsonObject, ProtocolVersion, Tool,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService,
    ServiceError,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::{Value, json};

use super::process::{Process, command_from};
use crate::agent::{Agent, Answer, Message, NO_BROWSER, Prompt, Stop};
use crate::support::mending::mended_lines;
use crate::support::{Error, ErrorKind, excerpt, http, with_causes};

pub(super) struct McpAgent {
    target: String,
    tool: Option<String>,
    token: Option<String>,
    patience: Duration,
    process: Option<Process>,
    connection: Option<(RunningService<RoleClient, ()>, Tool)>,
    /// Whether a call is still unanswered.
    busy: bool,
    /// Whether it has shown that it speaks the revisions that have no `initialize`.
    is_stateless: bool,
}

impl McpAgent {
    pub(super) fn new(
        target: &str,
        tool: Option<String>,
        token: Option<String>,
        patience: Duration,
    ) -> Self {
        let target = target.to_owned();
        let (process, connection, busy, is_stateless) = Default::default();
        Self { target, tool, token, patience, process, connection, busy, is_stateless }
    }

    async fn connect(&mut self) -> Result<(), Error> {
        let preferred_versions = vec![ProtocolVersion::LATEST];
        let lifecycle = if self.is_stateless {
            ClientLifecycleMode::Discover { preferred_versions }
        } else {
            let legacy_version = Some(ProtocolVersion::LATEST_WITH_INITIALIZE);
            ClientLifecycleMode::Auto { preferred_versions, legacy_version }
        };
        let is_url = self.target.split_whitespace().next().is_some_and(|word| word.contains("://"));
        let service = if is_url {
            let url = http::parse_url(&self.target, "--mcp-agent")?;
            let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
            config.auth_header = self.token.clone();
            let transport =
                StreamableHttpClientTransport::with_client(http::client(&url, None)?, config);
            ().serve_with_lifecycle(transport, lifecycle).await
        } else {
            let (process, answers, questions) = Process::start(command_from(&self.target)?)?;
            self.process = Some(process);
            ().serve_with_lifecycle((mended_lines(answers), questions), lifecycle).await
        };
        // rmcp gives its probe ten seconds and then sends `initialize`. A server that was only slow
        // to start reads both, and refuses the second.
        self.is_stateless |= matches!(&service, Err(ClientInitializeError::JsonRpcError(error))
            if error.code == ErrorCode::UNSUPPORTED_PROTOCOL_VERSION);
        let service = service
            .map_err(|error| ErrorKind::Agent.because(with_causes(&error)).caused_by(error))?;
        let tools = service
            .list_all_tools()
            .await
            .map_err(|error| ErrorKind::Agent.because(with_causes(&error)).caused_by(error))?;
        let tool = choose(tools, self.tool.as_deref())?;
        Takes::of(&tool)?;
        self.connection = Some((service, tool));
        Ok(())
    }
}

#[async_trait(?Send)]
impl Agent for McpAgent {
    fn cannot_serve(&self, _: &str, tier: Tier) -> Option<&'static str> {
        (tier == Tier::W).then_some(NO_BROWSER)
    }

    async fn ready(&mut self) -> Result<(), Error> {
        if self.connection.is_none() {
            let was_known = self.is_stateless;
            let mut connected = tokio::time::timeout(self.patience, self.connect()).await;
            if self.is_stateless && !was_known {
                connected = tokio::time::timeout(self.patience, self.connect()).await;
            }
            let slow =
                ErrorKind::Agent.because(format!("it did not answer within {:?}", self.patience));
            if let Err(error) = connected.unwrap_or(Err(slow)) {
                let message = format!("cannot use the MCP agent: {error}");
                return Err(error.with_message(message).with_detail(self.abandon_run().await));
            }
        }
        self.process.iter().for_each(|it| it.output.clear());
        Ok(())
    }

    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        let (service, tool) = self.connection.as_ref().expect("it is ready");
        let request = CallToolRequestParams::new(tool.name.clone())
            .with_arguments(Takes::of(tool)?.arguments(prompt));
        self.busy = true;
        let call = async { Ok(service.call_tool(request).await) };
        let result = match &self.process {
            Some(process) => process.output.unless_flooded(call).await?,
            None => call.await?,
        };
        self.busy = !matches!(result, Ok(_) | Err(ServiceError::McpError(_)));
        match (result, &mut self.process) {
            (Ok(result), _) => read(result),
            (Err(ServiceError::TransportClosed), Some(process)) => Err(process.departure().await),
            (Err(error), _) => Err(Stop::because(format!(
                "the MCP call failed: {}",
                excerpt(&with_causes(&error))
            ))),
        }
    }

    async fn abandon_run(&mut self) -> String {
        let printed = match &self.process {
            Some(process) => process.output.tail().await,
            None => String::new(),
        };
        if std::mem::take(&mut self.busy) {
            (self.connection, self.process) = (None, None);
        }
        printed
    }

    async fn stop(&mut self) {
        if let Some((mut service, _)) = self.connection.take() {
            _ = service.close_with_timeout(Duration::from_secs(2)).await;
        }
        if let Some(process) = self.process.take() {
            process.wind_down().await;
        }
    }
}

fn choose(mut tools: Vec<Tool>, wanted: Option<&str>) -> Result<Tool, Error> {
    let names = Vec::from_iter(tools.iter().map(|it| it.name.as_ref())).join(", ");
    let found = match wanted {
        Some(wanted) => tools.iter().position(|it| it.name == wanted),
        None => (tools.len() == 1).then_some(0),
    };
    match found {
        Some(index) => Ok(tools.swap_remove(index)),
        None if tools.is_empty() => Err(ErrorKind::Agent.because("it has no tools")),
        None => {
            Err(ErrorKind::Agent
                .because(format!("choose one of its tools with --mcp-tool: {names}")))
        }
    }
}

/// How a tool wants the episode.
enum Takes<'a> {
    /// `prompt` and `tools`, as an adapter does. The schema of each says whether as JSON text.
    Contract(&'a JsonObject),
    /// As text, in the argument of this name.
    Text(&'a str),
}

impl<'a> Takes<'a> {
    fn of(tool: &'a Tool) -> Result<Self, Error> {
        let unusable = || {
            ErrorKind::Agent.because(format!(
                "the tool `{}` must take `prompt` and `tools`, or a single string",
                tool.name
            ))
        };
        let properties =
            tool.input_schema.get("properties").and_then(Value::as_object).ok_or_else(unusable)?;
        if properties.contains_key("prompt") && properties.contains_key("tools") {
            return Ok(Self::Contract(properties));
        }
        let required = tool.input_schema.get("required").and_then(Value::as_array);
        let is_needed = |name: &str| {
            properties.len() == 1 || required.is_some_and(|all| all.iter().any(|it| it == name))
        };
        match Vec::from_iter(properties.iter().filter(|(name, _)| is_needed(name)))[..] {
            [(name, schema)] if schema["type"] == "string" => Ok(Self::Text(name)),
            _ => Err(unusable()),
        }
    }

    fn arguments(&self, prompt: &Prompt<'_>) -> JsonObject {
        match *self {
            Self::Text(name) => {
                let text = Message::joined(&prompt.as_question());
                JsonObject::from_iter([(name.to_owned(), text.into())])
            }
            Self::Contract(properties) => {
                let mut contract = prompt.contract();
                JsonObject::from_iter(["prompt", "tools"].map(|name| match contract[name].take() {
                    value if properties[name]["type"] == "string" => {
                        (name.to_owned(), value.to_string().into())
                    }
                    value => (name.to_owned(), value),
                }))
            }
        }
    }
}

fn read(result: CallToolResult) -> Result<Answer, Stop> {
    let texts = result.content.iter().filter_map(|block| Some(block.as_text()?.text.as_str()));
    let text = Vec::from_iter(texts).join("\n");
    if result.is_error == Some(true) {
        return Err(Stop::reported(
            format!("the agent's tool failed: {}", excerpt(&text)),
            String::new(),
        ));
    }
    // Servers repeat their text as a structure, often under `result`.
    let parsed = serde_json::from_str(&text).ok();
    let is_text = |it: &Value| *it == text || Some(it) == parsed.as_ref();
    let is_wrapped = |it: &Value| {
        it.as_object().is_some_and(|it| !it.contains_key("agent_error") && it.values().all(is_text))
    };
    let structure = result.structured_content.filter(|it| !is_text(it) && !is_wrapped(it));
    let (mut answer, extra) = match structure {
        Some(given) if Answer::is_one(&given) => (Answer::read(&given.to_string().into())?, None),
        other => (Answer::default(), other),
    };
    answer.add_text(&text)?;
    let blocks = result.content.iter().filter(|block| block.as_text().is_none());
    answer.extras.extend(extra.into_iter().chain(blocks.map(|block| json!(block))));
    Ok(answer)
}
