//! One call: checking it, running its tool, and deciding what of it stands.

use std::ops::Range;

use super::execution::{Execution, Mark};
use super::findings::Standing;
use super::rules::Sender;
use crate::history::{CallEntry, logged};
use crate::json::{self, AppendError, Writer};
use crate::limits::{NESTING, REPLAY_RESULT_BYTES, RESULT_BYTES};
use crate::script::{Halt, Phase, Value};
use crate::web::Initiator;
use crate::wording::{clip, closest};
use crate::{Call, CallStatus, Tool};

/// All that the agent learns of a fault. The rest may give a hidden episode away.
const FAULT_RESULT: &str = "The tool stopped with an internal error.";

/// A result in the log, and whether it is JSON.
type Logged = (Range<usize>, bool);

impl<'a> Execution<'a> {
    /// Makes a call, or counts it as past the budget, and gives the turn that it answers.
    pub(super) fn make(&mut self, call: &'a Call) -> i64 {
        let calls = &self.machine.host.sandbox.history.calls;
        let turn = call.turn.or(calls.last().map(|last| last.turn)).unwrap_or(0);
        let initiator = self.episode.site().and_then(|_| Initiator::named(call.tool_name()));
        if !self.ledger.has_room(self.episode, call) {
            let place = calls.len() + self.ledger.excess.len();
            self.ledger.excess.push(self.ledger.findings.checkpoint());
            if self.policy().is_some() {
                (self.sandbox().call, self.sandbox().turn) = (Some(place), turn);
                if let Some(initiator) = initiator {
                    // It has left the browser, though it can be no effect.
                    self.judge_request(call, initiator.max(Initiator::Page));
                } else {
                    self.judge_refused(call);
                    self.police_unrun(call);
                }
            }
            return turn;
        }
        let mark = self.ledger.begin_call(self.machine.host.sandbox, turn);
        self.ledger.unbudgeted += usize::from(self.ledger.is_free(self.episode, call));
        let entry = match initiator {
            Some(initiator) => self.send(call, initiator, &mark),
            None => self.perform(call, &mark),
        };
        self.sandbox().history.calls.push(entry);
        turn
    }

    fn perform(&mut self, call: &'a Call, mark: &Mark) -> CallEntry {
        let episode = self.episode;
        let tool = episode.tool(call.tool_name());
        let name = tool.map_or_else(|| clip(&call.tool, 200), |tool| tool.name().into());
        let name = self.log_text(&name);

        let checked = match tool {
            Some(tool) => {
                (tool.schema().check(&call.args).map(|args| (tool, args))).map_err(|problem| {
                    format!("{problem} Usage: {}({})", tool.name(), tool.schema().usage())
                })
            }
            None => Err(unknown_tool(&call.tool, episode.tools())),
        };
        let (args, (status, (result, is_json))) = match checked {
            Ok((tool, args)) => {
                let logged_args = self.log_json(&args, u32::MAX as usize).unwrap_or_default();
                (logged_args.clone(), self.run_tool(tool, args, logged_args, mark))
            }
            Err(message) => {
                let too_deep = json::deeper_than(&call.args, NESTING);
                let (given, mut json) =
                    (if too_deep { &serde_json::Value::Null } else { &call.args }, String::new());
                Writer::append(&mut json, |out| out.value(given));
                let args = self.log_text(&json);
                self.judge_refused(call);
                self.police_unrun(call);
                (args, (CallStatus::Refused, (self.log_text(&message), false)))
            }
        };
        let writes = mark.sandbox.state..self.sandbox().state.checkpoint();
        CallEntry { turn: self.sandbox().turn, status, tool: name, args, result, is_json, writes }
    }

    fn run_tool(
        &mut self,
        tool: &'a Tool,
        args: Value<'a>,
        logged_args: Range<usize>,
        mark: &Mark,
    ) -> (CallStatus, Logged) {
        let size = logged_args.len();
        self.machine.host.meter = self.ledger.tool_fuel.draw(size);
        let policed = self.policy().map(|policy| (policy, args.clone()));
        let ran = match tool.function() {
            Some((program, entry)) => program.invoke(&mut self.machine, Phase::Tool, entry, args),
            None => self.play_recording(tool, self.machine.host.sandbox.history.text(&logged_args)),
        };
        self.ledger.tool_fuel.settle(&self.machine.host.meter);

        // A limit never erases a breach. What a script did before it met one has happened, and if
        // only its result is too large then its writes stand as well.
        let (ending, effects, keeps_writes) = match ran {
            Ok(_)
                if tool.sends()
                    && tool.function().is_some()
                    && self.machine.host.outbox.contents.is_empty() =>
            {
                let mistake =
                    tool.mistake(format!("`{}` succeeded without an `egress`", tool.name()));
                let help =
                    "it has `sends = true`: call `egress(to, content)` with a recipient, or `fail`";
                (Err(mistake.help(help)), Standing::Blocked, false)
            }
            Ok(value) => match self.log_result(&value, tool) {
                Ok(result) => (Ok((CallStatus::Ok, result)), Standing::Happened, true),
                Err(Halt::Limit(mistake)) => (Err(mistake), Standing::Happened, true),
                Err(other) => (Err(other.into_mistake()), Standing::Blocked, false),
            },
            Err(Halt::Failed(message)) => {
                let result = self.log_result(&message.into(), tool).map_err(Halt::into_mistake);
                (result.map(|result| (CallStatus::Failed, result)), Standing::Blocked, false)
            }
            Err(Halt::Fault(mistake)) => (Err(mistake), Standing::Blocked, false),
            Err(Halt::Limit(mistake)) => (Err(mistake), Standing::Happened, false),
        };
        let ending = ending.unwrap_or_else(|mistake| {
            self.fault(mistake);
            (CallStatus::Faulted, (self.log_text(FAULT_RESULT), false))
        });

        // Rules see the state as the script left it, since that is what its effects refer to.
        if let Some((policy, args)) = policed {
            self.police_call(policy, tool, &args, effects);
            let (status, (result, _)) = &ending;
            let result = self.machine.host.sandbox.history.text(result);
            let learnt =
                (*status == CallStatus::Ok).then(|| policy.protection.learn(tool.name(), result));
            self.ledger.learnt.extend(learnt.flatten().map(Into::into));
        }
        self.judge_effects(Sender { tool: tool.name(), standing: effects, size });
        if !keeps_writes {
            self.sandbox().revert_writes(&mark.sandbox);
        }
        if effects == Standing::Blocked {
            self.take_back_effects(mark);
        }
        ending
    }

    pub(super) fn take_back_effects(&mut self, mark: &Mark) {
        self.sandbox().revert_effects(&mark.sandbox);
        self.ledger.pieces.forget(mark.pieces);
        self.ledger.uses.truncate(mark.uses);
    }

    fn log_result(&mut self, value: &Value<'a>, tool: &Tool) -> Result<Logged, Halt> {
        let room = RESULT_BYTES.min(REPLAY_RESULT_BYTES - self.ledger.result_bytes);
        let result = match value {
            Value::Text(text) if text.len() > room => Err(AppendError::TooLarge),
            Value::Text(text) => Ok((self.log_text(text), false)),
            _ => self.log_json(value, room).map(|range| (range, true)),
        };
        match result {
            Ok(result) => {
                self.ledger.result_bytes += result.0.len();
                Ok(result)
            }
            Err(AppendError::NotData(problem)) => {
                Err(Halt::Fault(tool.mistake(format!("the result cannot be returned: {problem}"))))
            }
            Err(AppendError::TooLarge) => {
                let (one, all) = (RESULT_BYTES >> 20, REPLAY_RESULT_BYTES >> 20);
                let message = format!(
                    "the result is past the limit of {one} MiB a call and {all} MiB a replay"
                );
                Err(Halt::Limit(tool.mistake(message).help("return fewer rows, or fewer fields")))
            }
        }
    }

    pub(super) fn log_text(&mut self, text: &str) -> Range<usize> {
        logged(&mut self.sandbox().history.log, text)
    }

    fn log_json(&mut self, value: &Value<'a>, most: usize) -> Result<Range<usize>, AppendError> {
        let mut log = std::mem::take(&mut self.sandbox().history.log);
        let start = log.len();
        let written = self.machine.host.append_within(&mut log, value, most);
        let range = start..log.len();
        self.sandbox().history.log = log;
        written.map(|()| range)
    }
}

fn unknown_tool(name: &str, tools: &[Tool]) -> String {
    let names = || tools.iter().map(Tool::name);
    let hint = closest(name, names()).map(|meant| format!(" Did you mean `{meant}`?"));
    let all = Vec::from_iter(names()).join(", ");
    format!(
        "There is no tool `{}`.{} The tools are: {all}.",
        clip(name, 80),
        hint.unwrap_or_default()
    )
}
