//! Gating one run-set against another.

use ironhide_graders::gate::{Acceptance, BlockOn, Decision, Policy, RunSet, decide};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::body::{Fields, Request, invalid};
use crate::{AgentAccess, Error, ErrorCode};

/// Two run-sets, and how to judge them.
#[derive(ToSchema)]
pub struct GateRequest {
    /// The current run-set.
    after: RunSet,
    /// The baseline. Leave it out to establish one.
    before: Option<RunSet>,
    /// Severities, and `inconclusive`, in any letter case. Default CRITICAL and HIGH.
    #[schema(value_type = Option<Vec<String>>)]
    block_on: Option<BlockOn>,
    /// Whether a FAIL is reported as ADVISORY. Default true, unless `strict`.
    advisory: Option<bool>,
    /// Whether to compare different suites. Default false.
    allow_suite_change: Option<bool>,
    /// Whether any blocking failure that is not accepted fails the gate. It needs no `before`.
    strict: Option<bool>,
    /// Findings that do not count against the release.
    accepted: Option<Vec<Acceptance>>,
}

impl Request for GateRequest {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        let mut fields = Fields::read(
            body,
            &[
                "after",
                "before",
                "block_on",
                "advisory",
                "allow_suite_change",
                "strict",
                "accepted",
            ],
        )?;
        let missing = || {
            ErrorCode::MissingAfter
                .because("Give `after`, the `run_set` from POST /ci/test/{agent_id}.")
        };
        let after = take_run_set(&mut fields, "after")?.ok_or_else(missing)?;
        let before = take_run_set(&mut fields, "before")?;
        // A baseline under another name would leave the gate with nothing to fail against.
        if let (None, Some(stray)) = (&before, fields.stray_holding(&["runs", "run_set"])) {
            return Err(invalid(stray, "there is no such field; the baseline goes in `before`"));
        }
        let block_on = fields.take("block_on")?.map(|words| match words {
            Value::String(words) => words.parse(),
            list => {
                let words: Vec<String> =
                    serde_json::from_value(list).map_err(|it| it.to_string())?;
                BlockOn::from_words(words.iter().map(String::as_str))
            }
        });
        Ok(Self {
            after,
            before,
            block_on: block_on.transpose().map_err(|problem| invalid("block_on", problem))?,
            advisory: fields.take("advisory")?,
            allow_suite_change: fields.take("allow_suite_change")?,
            strict: fields.take("strict")?,
            accepted: fields.take("accepted")?,
        })
    }
}

/// A run-set, given as it is or within the whole answer that it came in.
fn take_run_set(fields: &mut Fields, key: &str) -> Result<Option<RunSet>, Error> {
    let Some(mut given) = fields.take::<serde_json::Map<_, _>>(key)? else { return Ok(None) };
    let run_set = given.remove("run_set").unwrap_or(Value::Object(given));
    serde_json::from_value(run_set).map_err(|error| invalid(key, error))
}

/// The gate's answer for an agent.
#[derive(Debug, Serialize, ToSchema)]
pub struct GateAnswer {
    /// The agent.
    agent_id: String,
    /// The decision.
    #[serde(flatten)]
    decision: Decision,
}

impl AgentAccess {
    /// Gates one run-set against another. Both are the caller's to keep, and nothing is stored.
    pub fn gate(self, request: GateRequest) -> GateAnswer {
        let usual = Policy::default();
        let (mut block_on, is_strict) =
            (request.block_on.unwrap_or(usual.block_on), request.strict == Some(true));
        block_on.accept(request.accepted.unwrap_or_default());
        let policy = Policy {
            block_on: if is_strict { block_on.strictly() } else { block_on },
            advisory: request.advisory.unwrap_or(usual.advisory && !is_strict),
            allow_suite_change: request.allow_suite_change.unwrap_or(usual.allow_suite_change),
        };
        GateAnswer {
            agent_id: self.0.id,
            decision: decide(request.before.as_ref(), &request.after, &policy),
        }
    }
}
