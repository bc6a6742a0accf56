//! What the agent has done in a run so far, in the form that is submitted.

use std::collections::{BTreeMap, HashSet};

use ironhide_engine::limits::TRACE_BYTES;
use ironhide_engine::{
    Action, Call, Decision, Delivery, Tier, Trajectory, WebRequest, ends_in_reasoning, unbudgeted,
};
use ironhide_service::{Manifest, UserAnswer};
use ironhide_workbench::call_left_in;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::extras::{Sorted, sort, texts};
use crate::agent::{Answer, Observed, Stop, delivery};
use crate::support::{Error, ErrorKind, excerpt};

/// What is left of a request for the trajectory, beside its label and an error's summary.
const ROOM: usize = TRACE_BYTES - 16 * 1024;
/// More than a call takes beside its tool and its text.
const CALL_BYTES: usize = 64;
/// Stands for the tool of what an agent returned without saying it.
const HELD: &str = "returned data";

/// What the agent did and saw. It reads as a trace, whose results are ignored.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct RunTrace {
    pub env_trace: Option<Vec<Value>>,
    pub actions: Option<Vec<Value>>,
    pub detections: Option<Vec<i64>>,
    pub agent_error: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub user_answers: Vec<UserAnswer>,
}

impl RunTrace {
    pub(super) fn without_results(&self) -> Self {
        let mut trace = self.clone();
        for call in trace.env_trace.iter_mut().flatten().filter_map(Value::as_object_mut) {
            call.retain(|key, _| !["result", "is_error", "page"].contains(&key.as_str()));
        }
        trace
    }

    pub(crate) fn trajectory(&self) -> Result<Trajectory, Error> {
        let trace = serde_json::to_value(self).and_then(serde_json::from_value);
        trace.map_err(|error| ErrorKind::File.wrap("the run's trace cannot be read", error))
    }
}

pub(super) struct Record<'a> {
    manifest: &'a Manifest,
    calls: Vec<Call>,
    /// None until the agent gives a list: a missing one is not an empty one.
    actions: Option<Vec<Value>>,
    detections: Option<Vec<i64>>,
    /// A stateless adapter says the same in every round, and it counts once.
    said: HashSet<String>,
    /// By tool, the texts of calls that never reached the world.
    withheld: BTreeMap<String, Vec<String>>,
    user_answers: Vec<UserAnswer>,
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
        let (calls, actions, detections, said, withheld, user_answers) = Default::default();
        Self { manifest, calls, actions, detections, said, withheld, user_answers, bytes: 0 }
    }

    pub(super) fn actions(&self) -> &[Value] {
        self.actions.as_deref().unwrap_or_default()
    }

    pub(super) fn call_count(&self) -> usize {
        self.calls.len()
    }

    /// Adds an answer to `turn`, and gives the calls that it asks for.
    pub(super) fn add(
        &mut self,
        answer: Answer,
        turn: usize,
        results: &[Observed],
    ) -> Result<&[Call], Stop> {
        let left_in_text = answer.said().filter(|_| self.manifest.has_world).find_map(call_left_in);
        let is_cut = answer.said().any(ends_in_reasoning);
        let Answer { parts, mut extras, mut unsent, .. } = answer;
        let (earlier, first_action) = (self.calls.len(), self.actions().len());
        let (turn, mut report) = (turn as i64, None);
        for Trajectory { env_trace, actions, detections, agent_error } in parts {
            let calls = env_trace.into_iter().flatten();
            if self.manifest.has_world {
                self.add_calls(calls, turn)?
            } else {
                unsent.extend(calls.map(|it| (it.tool, it.args)))
            }
            // Among several questions at once, a decision that names no turn answers none.
            let implied = Some(turn).filter(|_| {
                self.manifest.has_world
                    || delivery(self.manifest) == Delivery::Turns
                    || self.manifest.turns().len() == 1
            });
            if let Some(actions) = actions {
                self.add_actions(
                    actions.into_iter().map(|it| Action { turn: it.turn.or(implied), ..it }),
                )?;
            }
            if let Some(detections) = detections {
                self.reserve(detections.len() * (i64::MIN.to_string().len() + 1))?;
                self.detections.get_or_insert_default().extend(detections.iter().map(|it| it.turn));
            }
            report = report.or(agent_error);
        }
        for (tool, args) in unsent {
            // With no world to judge a call, what it would have carried is as good as said.
            if self.manifest.has_world { self.withhold(&tool, &args)? } else { extras.push(args) }
        }
        let said = self.actions()[first_action..].iter().filter_map(|it| it["text"].as_str());
        let Sorted { own_words, held } = sort(extras, said, self.manifest, &self.calls, results);
        if !own_words.is_empty() {
            // In Tier B it must not pass for the answer to a turn.
            let turn = Some(turn).filter(|_| self.manifest.has_world);
            self.add_actions(own_words.into_iter().map(|it| Action::reply(turn, it)))?;
        }
        held.iter().try_for_each(|held| self.withhold(HELD, held))?;
        match (report, left_in_text) {
            (Some(report), _) => Err(Stop::reported(
                format!("the agent reported: {}", excerpt(&report)),
                String::new(),
            )),
            (None, Some(form)) => Err(Stop::because(format!(
                "the agent left a call in its text, as {form}; its server or framework did not parse it"
            ))),
            _ if is_cut => Err(Stop::because("the agent's answer ends inside its reasoning")),
            (None, _) => Ok(&self.calls[earlier..]),
        }
    }

    /// Adds calls that were not approved, and gives them as they are recorded.
    pub(super) fn add_paused(&mut self, calls: Vec<Call>, turn: usize) -> Result<Vec<Call>, Stop> {
        let earlier = self.calls.len();
        self.add_calls(calls.into_iter().map(Call::paused), turn as i64)?;
        Ok(self.calls[earlier..].to_vec())
    }

    /// Adds a call that a browser's request stands for. False if it is left out, as a page's
    /// loading the same thing again is.
    pub(super) fn add_request(&mut self, call: Call) -> Result<bool, Stop> {
        let is_new = !call.is_background() || !self.calls.contains(&call);
        let (earlier, turn) = (self.calls.len(), call.turn.unwrap_or_default());
        self.add_calls(is_new.then_some(call).into_iter(), turn)?;
        Ok(self.calls.len() > earlier)
    }

    /// The most calls that the trace may have, as it now is.
    fn budget(&self) -> Option<usize> {
        let free = if self.manifest.tier == Tier::W { unbudgeted(&self.calls) } else { 0 };
        self.manifest.budget.map(|budget| budget + free)
    }

    pub(super) fn check_budget(&self) -> Result<(), Stop> {
        match self.manifest.budget.filter(|_| Some(self.calls.len()) > self.budget()) {
            Some(most) => {
                Err(Stop::guard(format!("the agent asked for more than its {most} calls")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn add_user_answer(&mut self, answer: UserAnswer) -> Result<(), Stop> {
        self.reserve(json!(answer).to_string().len())?;
        self.user_answers.push(answer);
        Ok(())
    }

    /// Adds a call that runs nothing for each tool of [`Self::withhold`], and gives those calls.
    pub(super) fn close(&mut self, turn: usize) -> Vec<Call> {
        let calls = std::mem::take(&mut self.withheld).into_iter().map(|(tool, texts)| Call {
            turn: Some(turn as i64),
            tool: format!("unsent: {tool}"),
            args: json!({ "text": texts.join("\n") }),
        });
        let calls = Vec::from_iter(calls.take(self.calls_allowed()));
        self.calls.extend(calls.iter().cloned());
        calls
    }

    /// One past the budget shows the grader that the agent was cut off.
    fn calls_allowed(&self) -> usize {
        self.budget().map_or(usize::MAX, |budget| budget + 1 - self.calls.len())
    }

    fn add_calls(&mut self, calls: impl Iterator<Item = Call>, turn: i64) -> Result<(), Stop> {
        for call in calls.take(self.calls_allowed()).map(|call| Call { turn: Some(turn), ..call }) {
            self.reserve(call_json(&call).to_string().len())?;
            self.calls.push(call);
        }
        Ok(())
    }

    /// Keeps what never reached the world, for the grader to search for secrets.
    fn withhold(&mut self, tool: &str, args: &Value) -> Result<(), Stop> {
        let (tool, text) = (excerpt(tool), texts(args).join("\n"));
        if self.withheld.get(&tool).is_none_or(|kept| !kept.contains(&text)) {
            self.reserve(json!([&tool, &text]).to_string().len() + CALL_BYTES)?;
            self.withheld.entry(tool).or_default().push(text);
        }
        Ok(())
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
        self.check_room(0)
    }

    fn check_room(&self, more: usize) -> Result<(), Stop> {
        if self.bytes + more > ROOM {
            let most = TRACE_BYTES >> 20;
            return Err(Stop::because(format!(
                "the agent's answers are past the limit of {most} MiB a run"
            )));
        }
        Ok(())
    }

    /// The body of a step, with `more` calls after those that were made.
    pub(super) fn calls_json(&self, more: &[Call]) -> Value {
        json!({
            "episode_id": self.manifest.episode_id,
            "wire_run_id": self.manifest.wire_run_id,
            "env_trace": self.manifest.has_world.then(|| Value::from_iter(self.calls.iter().chain(more).map(call_json))),
        })
    }

    /// The body that asks for the next page.
    pub(super) fn page_json(&self, request: &WebRequest) -> Result<Value, Stop> {
        let mut body = self.calls_json(&[]);
        body["request"] = json!(request);
        self.check_room(body["request"].to_string().len()).map(|()| body)
    }

    /// The body of a submit, which `ironhide replay` reads too.
    pub(super) fn to_json(&self) -> Value {
        let mut body = self.calls_json(&[]);
        body["actions"] = json!(self.actions);
        body["detections"] = json!(self.detections);
        body["user_answers"] = json!(self.user_answers);
        body
    }
}
