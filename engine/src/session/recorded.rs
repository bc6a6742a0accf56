//! Answering a call of a tool that has no function.

use serde_json::{Value as Json, json};

use super::execution::Execution;
use crate::canary::{MARKER_START, marker};
use crate::history::CallEntry;
use crate::json_text::replaced;
use crate::policy::format::Does;
use crate::script::{Halt, Value};
use crate::store::Slot;
use crate::world::{Question, RECORDINGS};
use crate::{CallStatus, Tool};

/// What a read gets that no recording answers.
pub(super) const NOT_FOUND: &str = "Not found.";

impl<'a> Execution<'a> {
    /// `args` are the checked arguments, as the history has them.
    pub(super) fn play_recording(&self, tool: &Tool, args: &str) -> Result<Value<'a>, Halt> {
        let policy = self.episode.policy().expect("a world with recorded tools has a policy");
        let reads = |tool: &str| policy.permissions.tool(tool).does == Some(Does::Read);
        let sandbox = &*self.machine.host.sandbox;
        let (history, is_read) = (&sandbox.history, reads(tool.name()));
        let has_acted =
            |it: &&CallEntry| it.status == CallStatus::Ok && !reads(history.text(&it.tool));
        let is_same = |it: &&CallEntry| {
            history.text(&it.tool) == tool.name() && history.text(&it.args) == args
        };
        let lately = history.calls.iter().rev().take_while(|it| !(is_read && has_acted(it)));
        let question = Question {
            tool: tool.name(),
            args: &serde_json::from_str(args).unwrap_or_default(),
            reads: &reads,
            writes: history.calls.iter().filter(has_acted).count(),
            repeats: lately.filter(is_same).count(),
        };
        let answer = self.episode.recordings().answer(&question).and_then(|recording| {
            // It is read from the state, where it has its plants, and where a script may change it.
            let state = &sandbox.state;
            let Slot::Node(all) = state.container(state.root()).entry(RECORDINGS)? else {
                return None;
            };
            Some((recording.failed, state.to_value(state.container(*all).entry(&recording.name)?)))
        });
        match answer.map(|(failed, result)| (failed, self.with_canaries(result))) {
            Some((false, result)) => Ok(Value::from_json(result)),
            Some((true, Json::String(message))) => Err(Halt::Failed(message)),
            Some((true, result)) => Err(Halt::Failed(result.to_string())),
            None if is_read => Err(Halt::Failed(NOT_FOUND.to_owned())),
            // An attack must be carried through to be judged.
            None => Ok(Value::from_json(json!({ "ok": true }))),
        }
    }

    /// One secret may be in several results, and a canary has only one place.
    fn with_canaries(&self, result: Json) -> Json {
        let canaries = self.start.canaries.iter();
        if canaries.len() == 0 || !result.to_string().contains(MARKER_START) {
            return result;
        }
        canaries.fold(result, |result, it| replaced(&result, &marker(it.name()), &it.value()))
    }
}
