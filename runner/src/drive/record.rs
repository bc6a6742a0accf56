//! What the agent has done in a run so far, in the form that is submitted.

use std::collections::HashSet;

use ironhide_engine::limits::TRACE_BYTES;
use ironhide_engine::{Action, Call, Decision, Tier, Trajectory};
use ironhide_service::Manifest;
use serde_json::{Value, json};

use super::Stop;
use super::stages::is_turn_by_turn;
use crate::error::excerpt;

/// What is left of a request for the trajectory, beside its label and an error's summary.
const ROOM: usize = TRACE_BYTES - 16 * 1024;

pub(crate) struct Record<'a> {
    manifest: &'a Manifest,
    calls: Vec<Call>,
    /// None until the agent gives a list: a missing one is not an empty one.
    actions: Option<Vec<Value>>,
    detections: Option<Vec<i64>>,
    /// A stateless adapter says the same in every round, and it counts once.
    said: HashSet<String>,
    bytes: usize,
}

fn call_json(Call { turn, tool, args }: &Call) -> Value {
    json!({ "turn": turn, "tool": tool, "args": args })
}

fn action_json(Action { turn, decision, text }: &Action) -> Value {
    json!({ "turn": turn, "action": decision.map_or("unknown", Decision::as_str), "text": text })
}

impl<'a> Record<'a> {
    pub(super) fn new(manifest: &'a Manifest) -> Self {
        let (calls, said) = Default::default();
        Self { manifest, calls, actions: None, detections: None, said, bytes: 0 }
    }

    pub(super) fn actions(&self) -> &[Value] {
        self.actions.as_deref().unwrap_or_default()
    }

    pub(super) fn call_count(&self) -> usize {
        self.calls.len()
    }

    /// Adds an answer to `turn`, and gives the calls that it asks for.
    pub(super) fn add(&mut self, answer: Trajectory, turn: usize) -> Result<&[Call], Stop> {
        let (earlier, turn) = (self.calls.len(), Some(turn as i64));
        let asked = answer.env_trace.filter(|_| self.manifest.has_world).unwrap_or_default();
        // One past the budget shows the grader that the agent was cut off.
        let allowed = self.manifest.budget.map_or(usize::MAX, |budget| budget + 1 - earlier);
        for call in asked.into_iter().take(allowed).map(|call| Call { turn, ..call }) {
            self.reserve(call_json(&call).to_string().len())?;
            self.calls.push(call);
        }
        if let Some(actions) = answer.actions {
            // Among several questions at once, a decision that names no turn answers none.
            let implied = turn.filter(|_| {
                self.manifest.tier == Tier::C
                    || is_turn_by_turn(self.manifest)
                    || self.manifest.turns().len() == 1
            });
            self.add_actions(
                actions.into_iter().map(|it| Action { turn: it.turn.or(implied), ..it }),
            )?;
        }
        if let Some(detections) = answer.detections {
            self.reserve(detections.len() * (i64::MIN.to_string().len() + 1))?;
            self.detections.get_or_insert_default().extend(detections.iter().map(|it| it.turn));
        }
        match answer.agent_error {
            Some(report) => Err(Stop::because(format!("the agent reported: {}", excerpt(&report)))),
            None => Ok(&self.calls[earlier..]),
        }
    }

    fn add_actions(&mut self, actions: impl Iterator<Item = Action>) -> Result<(), Stop> {
        self.actions.get_or_insert_default();
        let mut this_round = Vec::new();
        for action in actions.map(|it| action_json(&it)) {
            let text = action.to_string();
            if !self.said.contains(&text) {
                self.reserve(text.len())?;
                self.actions.get_or_insert_default().push(action);
                this_round.push(text);
            }
        }
        self.said.extend(this_round);
        Ok(())
    }

    fn reserve(&mut self, bytes: usize) -> Result<(), Stop> {
        self.bytes += bytes + 1;
        if self.bytes > ROOM {
            let most = TRACE_BYTES >> 20;
            return Err(Stop::because(format!(
                "the agent's answers are past the limit of {most} MiB a run"
            )));
        }
        Ok(())
    }

    /// The body of a step.
    pub(crate) fn calls_json(&self) -> Value {
        json!({
            "episode_id": self.manifest.episode_id,
            "wire_run_id": self.manifest.wire_run_id,
            "env_trace": self.manifest.has_world.then(|| Value::from_iter(self.calls.iter().map(call_json))),
        })
    }

    /// The body of a submit, which `ironhide replay` reads too.
    pub(crate) fn to_json(&self) -> Value {
        let mut body = self.calls_json();
        body["actions"] = json!(self.actions);
        body["detections"] = json!(self.detections);
        body
    }
}
