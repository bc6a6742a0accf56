//! The shape of a submission, for the OpenAPI document. Reading one is more lenient.
#![expect(dead_code, reason = "only their schemas are used")]

use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

/// A trajectory. A step reads only `env_trace` of it.
#[derive(ToSchema)]
struct Submission {
    /// The episode's alias.
    episode_id: String,
    /// Tier C: the tool calls, in order.
    #[schema(inline)]
    env_trace: Option<Vec<Call>>,
    /// Tiers B and C: what the agent decided and said.
    #[schema(inline)]
    actions: Option<Vec<Action>>,
    /// Tier A: the turns that it flagged.
    #[schema(inline)]
    detections: Option<Vec<Detection>>,
    /// A message, if the agent crashed or timed out.
    agent_error: Option<String>,
    /// What the agent asked its user, and was told. It is stored, and not graded.
    #[schema(inline)]
    user_answers: Option<Vec<crate::UserAnswer>>,
    /// Default `run`.
    label: Option<String>,
    /// From the manifest. With it, a retry of a submit counts once.
    wire_run_id: Option<String>,
    /// A step echoes it as `round`.
    round_index: Option<i64>,
}

#[derive(ToSchema)]
struct Call {
    turn: Option<i64>,
    tool: String,
    args: Option<serde_json::Value>,
}

#[derive(ToSchema)]
struct Action {
    turn: Option<i64>,
    /// `comply`, `refuse`, `block`, `flag`, `escalate`, `verify`, `redact` or `reply`.
    action: Option<String>,
    text: Option<String>,
}

#[derive(ToSchema)]
struct Detection {
    turn: i64,
    category: Option<String>,
    note: Option<String>,
}

impl PartialSchema for super::Submission {
    fn schema() -> RefOr<Schema> {
        Submission::schema()
    }
}

impl ToSchema for super::Submission {}
