//! What an agent is asked in one round, and its form under the agent contract.

use ironhide_service::{Manifest, ToolResult, ToolView, TurnView};
use serde::Serialize;
use serde_json::{Value, json};

use super::stages::Stage;

/// A call, and what the world returned.
#[derive(Serialize)]
pub(crate) struct Observed {
    #[serde(flatten)]
    pub result: ToolResult,
    pub args: Value,
}

pub(crate) struct Prompt<'a> {
    pub manifest: &'a Manifest,
    pub stage: &'a Stage,
    /// Whether the stage's turns are shown for the first time.
    pub opens_stage: bool,
    /// From 0 in each session, so 0 is for a fresh agent.
    pub round: usize,
    /// Of this session's calls.
    pub results: &'a [Observed],
    /// What this agent has said and decided so far.
    pub actions: &'a [Value],
    /// Gives the whole run as a trace, which a fresh agent must not be shown.
    pub trace: &'a dyn Fn() -> Value,
}

impl Prompt<'_> {
    pub(crate) fn tools(&self) -> &[ToolView] {
        self.manifest.tools.as_deref().unwrap_or_default()
    }

    pub(super) fn shown(&self) -> &[TurnView] {
        &self.manifest.turns()[self.stage.shown.clone()]
    }

    /// The turns that this agent has not been shown before.
    pub(crate) fn new_turns(&self) -> &[TurnView] {
        let turns = &self.manifest.turns()[self.stage.first_new..self.stage.shown.end];
        if self.opens_stage { turns } else { &[] }
    }

    /// `{prompt, tools}`: an adapter's two arguments.
    pub(crate) fn contract(&self) -> Value {
        let mut prompt = json!(self.manifest);
        if let Some(script) = prompt["episode"].get_mut("script") {
            *script = json!(self.shown());
        }
        prompt["round"] = self.round.into();
        prompt["turn"] = self.stage.turn.into();
        if self.round > 0 {
            prompt["tool_results"] = json!(self.results);
            prompt["actions"] = self.actions.into();
        }
        json!({ "prompt": prompt, "tools": self.tools() })
    }
}
