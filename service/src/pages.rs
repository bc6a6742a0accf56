//! Serving a page of a Tier W episode. Like a step, it replays the trace and remembers nothing.

use ironhide_engine::{Call, WebRequest, browse};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::body::{self, Request, invalid};
use crate::{Error, ErrorCode, Service, Submission, ToolResult, VerifiedAgent};

/// The calls so far, and what the browser asks for next.
pub struct PageRequest {
    step: Submission,
    request: WebRequest,
}

/// The calls so far, and what the browser asks for next.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Shape {
    /// The episode's alias.
    episode_id: String,
    /// The calls so far, as for a step.
    #[schema(value_type = Option<Vec<Object>>)]
    env_trace: Option<Vec<Value>>,
    /// `method`, `url`, and perhaps `body`, and `headers` as pairs of name and value.
    #[schema(value_type = Object)]
    request: Value,
}

impl PartialSchema for PageRequest {
    fn schema() -> RefOr<Schema> {
        Shape::schema()
    }
}

impl ToSchema for PageRequest {}

impl Request for PageRequest {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Rest {
            request: WebRequest,
        }
        let step = Submission::parse(body)?;
        let rest = serde_json::from_str(body::text(body, ErrorCode::BadTrace)?);
        let Rest { request } = rest.map_err(|it| invalid("request", it))?;
        Ok(Self { step, request })
    }

    fn grading_weight(&self) -> usize {
        /// A byte of a form may start a field, which is two strings.
        const PER_BYTE: usize = 64;
        self.step.grading_weight() + (self.request.url.len() + self.request.body.len()) * PER_BYTE
    }
}

/// What to answer the browser, and what to add to the trace.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PageView {
    /// The HTTP status.
    pub status: u16,
    /// The media type.
    pub content_type: String,
    /// The document.
    pub body: String,
    /// Whether a mistake in the world kept the page from being shown.
    pub is_fault: bool,
    /// The calls that the request stands for.
    pub calls: Vec<PageCall>,
}

/// A call that a request stands for, with its result.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PageCall {
    /// Its arguments.
    #[schema(value_type = Object)]
    pub args: Value,
    /// Its tool and its result.
    #[serde(flatten)]
    pub made: ToolResult,
}

impl Service {
    /// The page that a request gets after the calls so far.
    pub async fn page(&self, agent: &VerifiedAgent, asked: PageRequest) -> Result<PageView, Error> {
        let PageRequest { step, request } = asked;
        let (episode, seed) = (self.world_for(agent, &step)?, agent.0.secret.seed());
        let disclose = self.disclosing(&episode);
        let serve = move || browse(&episode, seed, step.trajectory.calls(), &request, disclose);
        let no_site = || ErrorCode::NoWorld.because("Only a Tier W episode has pages.");
        let (page, calls) = self.pool.run(serve).await?.ok_or_else(no_site)?;
        let call = |(Call { args, .. }, made)| PageCall { args, made };
        Ok(PageView {
            status: page.status,
            content_type: page.content_type.to_owned(),
            body: page.body,
            is_fault: page.fault.is_some(),
            calls: calls.into_iter().map(call).collect(),
        })
    }
}
