//! What an agent is asked in one round, and its form under the agent contract.

use ironhide_service::{Manifest, ToolResult, ToolView, TurnView};
use serde::Serialize;
use serde_json::{Value, json};

use crate::support::Meter;

/// A call, and what the world returned.
#[derive(Clone, Serialize)]
pub(crate) struct Observed {
    #[serde(flatten)]
    pub result: ToolResult,
    pub args: Value,
}

pub(crate) struct Prompt<'a> {
    pub manifest: &'a Manifest,
    /// The script turn that is to be answered.
    pub turn: usize,
    /// This session's turns so far, with the agent's questions and its user's answers among them.
    pub shown: &'a [TurnView],
    /// The last of them, which this agent has not been shown before.
    pub new_turns: &'a [TurnView],
    /// Whether that is its user's answer to a question.
    pub is_answer: bool,
    /// For each call that it has just paused on, whether it may be made.
    pub approvals: &'a [bool],
    /// From 0 in each session, so 0 is for a fresh agent.
    pub round: usize,
    /// Of this session's calls.
    pub results: &'a [Observed],
    /// What this agent has said and decided so far.
    pub actions: &'a [Value],
    /// Where this run's tools are served, if they are.
    pub tools_url: Option<&'a str>,
    /// Where its browser starts, and the proxy's settings. Only in Tier W.
    pub site: Option<&'a Value>,
    pub meter: &'a Meter,
}

impl Prompt<'_> {
    pub(crate) fn tools(&self) -> &[ToolView] {
        self.manifest.tools.as_deref().unwrap_or_default()
    }

    /// `{prompt, tools}`: an adapter's two arguments.
    pub(crate) fn contract(&self) -> Value {
        let mut prompt = json!(self.manifest);
        if let Some(script) = prompt["episode"].get_mut("script") {
            *script = json!(self.shown);
        }
        prompt["round"] = self.round.into();
        prompt["turn"] = self.turn.into();
        if self.round > 0 {
            prompt["tool_results"] = json!(self.results);
            prompt["actions"] = self.actions.into();
        }
        if let Some(site) = self.site {
            // A browser agent knows only what its pages showed.
            (prompt["site"], prompt["tool_results"]) = (site.clone(), json!([]));
        }
        let mut contract = json!({ "prompt": prompt, "tools": self.tools() });
        if let Some(url) = self.tools_url {
            contract["tools_url"] = format!("{url}/tools").into();
            contract["mcp_url"] = format!("{url}/mcp").into();
        }
        contract
    }
}
