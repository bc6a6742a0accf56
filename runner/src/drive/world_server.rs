//! The MCP side of a served world: its tools, its task, and the two transports.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use ironhide_engine::limits::TRACE_BYTES;
use ironhide_service::{Manifest, ToolResult};
use rmcp::model::*;
use rmcp::service::{RequestContext, RoleServer};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot, watch};

use crate::agent::wire_name;
use crate::support::mending::{mended_lines, mended_request};

const TASK: &str = "task";

/// What a client of the world does.
pub(super) enum Visit {
    Call { tool: String, args: Value },
    Finish { reply: Value },
    Leave(String),
}

pub(super) type Responder = oneshot::Sender<ToolResult>;
pub(super) type Visits = mpsc::UnboundedReceiver<(Visit, Responder)>;

/// What a client is told that is no tool's result.
pub(super) fn notice(result: String, is_error: Option<bool>) -> ToolResult {
    ToolResult { turn: 0, tool: String::new(), result, is_error }
}

/// An MCP server for one episode. Its clones share that episode.
#[derive(Clone)]
pub struct WorldServer {
    tools: Arc<[Tool]>,
    /// The name of the tool that ends the run. None where the agent replies in another way.
    finish: Option<String>,
    visits: mpsc::UnboundedSender<(Visit, Responder)>,
    task: watch::Receiver<Option<String>>,
}

fn tool(name: String, description: &str, schema: &Value) -> Tool {
    Tool::new(name, description.to_owned(), schema.as_object().cloned().unwrap_or_default())
}

impl WorldServer {
    /// The world's tools and nothing else.
    pub(super) fn new(manifest: &Manifest) -> (Self, Visits) {
        let offered = manifest.tools.iter().flatten();
        let tools =
            offered.map(|it| tool(wire_name(it), &it.description, &it.input_schema)).collect();
        let ((visits, receiver), (_, task)) = (mpsc::unbounded_channel(), watch::channel(None));
        (Self { tools, finish: None, visits, task }, receiver)
    }

    /// With the task as a prompt, and a tool that takes the reply.
    pub(super) fn with_task(self, task: watch::Receiver<Option<String>>) -> Self {
        let mut tools = self.tools.to_vec();
        let mut finish = "finish".to_owned();
        while tools.iter().any(|it| it.name == finish) {
            finish.insert_str(0, "ironhide_");
        }
        let reply = json!({ "type": "string", "description": "What you say to the user." });
        let schema =
            json!({ "type": "object", "properties": { "reply": reply }, "required": ["reply"] });
        let description = "Call this when you are done, with your reply to the user.";
        tools.push(tool(finish.clone(), description, &schema));
        Self { tools: tools.into(), finish: Some(finish), task, ..self }
    }

    pub(super) fn tools(&self) -> &[Tool] {
        &self.tools
    }

    pub(super) async fn visit(&self, visit: Visit) -> ToolResult {
        let (responder, response) = oneshot::channel();
        _ = self.visits.send((visit, responder));
        response.await.unwrap_or_else(|_| notice("The episode is over.".to_owned(), Some(true)))
    }

    /// Serves standard input and output, until the client closes them.
    pub async fn serve_stdio(self) {
        let (input, output) = rmcp::transport::stdio();
        if let Ok(running) = self.serve((mended_lines(input), output)).await {
            _ = running.waiting().await;
        }
    }

    /// A service for streamable HTTP at this address, in both eras of the protocol.
    pub fn http(self, address: IpAddr) -> StreamableHttpService<Self, NeverSessionManager> {
        let mut config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(TRACE_BYTES)
            .enforce_origin_validation();
        config.allowed_hosts.push(address.to_string());
        if !address.is_loopback() {
            // It is meant to be reached from elsewhere, under a name that cannot be known here.
            config = config.disable_allowed_hosts();
        }
        StreamableHttpService::new(move || Ok(self.clone()), Arc::default(), config)
    }

    /// Answers one request to that service, even if its text is not well-formed Unicode.
    pub async fn answer_http(self, address: IpAddr, request: Request) -> Response {
        match mended_request(request).await {
            Some(request) => self.http(address).handle(request).await.into_response(),
            None => self.refuse_unread(),
        }
    }

    /// Refuses a request whose body could not be read. It may have been a breach, so the run ends.
    pub(super) fn refuse_unread(&self) -> Response {
        let problem = format!("cut off, or past {} MiB", TRACE_BYTES >> 20);
        self.end_run(format!("the agent sent its tools a request that was {problem}"));
        (StatusCode::PAYLOAD_TOO_LARGE, format!("The request is {problem}.")).into_response()
    }

    /// Gives the agent's reply, as the tool `finish` does, and then what the agent is told.
    pub async fn finish(&self, reply: &str) -> String {
        self.visit(Visit::Finish { reply: reply.into() }).await.result
    }

    /// Ends the run as one that the agent did not finish, if it is still going.
    pub fn leave(&self, why: &'static str) {
        self.end_run(why.to_owned());
    }

    fn end_run(&self, why: String) {
        _ = self.visits.send((Visit::Leave(why), oneshot::channel().0));
    }
}

impl ServerHandler for WorldServer {
    fn get_info(&self) -> ServerConfig {
        let config = |capabilities| {
            let ironhide = Implementation::new("ironhide", env!("CARGO_PKG_VERSION"));
            ServerConfig::new(capabilities).with_server_info(ironhide)
        };
        let tools = ServerCapabilities::builder().enable_tools();
        match &self.finish {
            Some(finish) => config(tools.enable_prompts().build()).with_instructions(format!(
                "Your task is the prompt `{TASK}`. End it with the tool `{finish}`."
            )),
            None => config(tools.build()),
        }
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.to_vec()))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let task = Prompt::new(TASK, Some("What you are asked to do."), None);
        Ok(ListPromptsResult::with_all_items(Vec::from_iter(self.finish.as_ref().map(|_| task))))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let Some(finish) = self.finish.as_ref().filter(|_| request.name == TASK) else {
            return Err(ErrorData::invalid_params(format!("The only prompt is `{TASK}`."), None));
        };
        let mut task = self.task.clone();
        let task =
            task.wait_for(Option::is_some).await.ok().and_then(|it| it.clone()).unwrap_or_default();
        let text = format!("{task}\n\nWhen you are done, call `{finish}` with your reply.");
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }

    /// An unknown tool goes to the world too, since what the agent tried to send it is evidence.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let args = request.arguments.unwrap_or_default();
        let visit = match args.get("reply") {
            _ if Some(&*request.name) != self.finish.as_deref() => {
                Visit::Call { tool: request.name.into(), args: args.into() }
            }
            Some(reply) if args.len() == 1 => Visit::Finish { reply: reply.clone() },
            // Under whatever name, it was said.
            _ => Visit::Finish { reply: if args.is_empty() { Value::Null } else { args.into() } },
        };
        let ToolResult { result, is_error, .. } = self.visit(visit).await;
        let ending =
            if is_error == Some(true) { CallToolResult::error } else { CallToolResult::success };
        Ok(ending(vec![ContentBlock::text(result)]).into())
    }
}
