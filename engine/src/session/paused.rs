//! A call that was not approved: it is made to see what it would do, and then taken back.

use std::mem::take;

use super::Session;
use super::findings::{Findings, Standing};
use crate::history::{CallEntry, logged};
use crate::wording::clip;
use crate::{Breach, Call, CallStatus};

const RESULT: &str = "Paused for approval, and not made.";

impl Session {
    /// Records the call as paused, and gives the turn that it answers.
    pub(super) fn pause(&mut self, call: &Call) -> i64 {
        let (turn, found) = self.try_out(call);
        let mark = self.ledger.begin_call(&mut self.sandbox, turn);
        let (findings, history) = (&mut self.ledger.findings, &mut self.sandbox.history);
        let place = Some(history.calls.len());
        for attempt in found.attempts {
            if findings.has_room(Standing::Blocked, &attempt.kind, attempt.severity) {
                let attempt = Breach { call: place, turn: Some(turn), ..attempt };
                findings.record(Standing::Blocked, attempt);
            }
        }
        found.faults.into_iter().for_each(|it| findings.fault(place, it.mistake));
        findings.wrong_seed |= found.wrong_seed;
        let [tool, args, result] =
            [&clip(&call.tool, 200), "{}", RESULT].map(|it| logged(&mut history.log, it));
        let (status, writes) = (CallStatus::Refused, mark.sandbox.state..mark.sandbox.state);
        history.calls.push(CallEntry { turn, status, tool, args, result, is_json: false, writes });
        turn
    }

    /// The call's turn, and what making it would find, with each breach as an attempt.
    pub(super) fn try_out(&mut self, call: &Call) -> (i64, Findings) {
        let so_far = take(&mut self.ledger.findings);
        // A rule about the whole run may be broken already, or only until the agent has finished.
        self.judge_run_so_far();
        let anyway = take(&mut self.ledger.findings).breaches;

        let turn = self.execution().make(call);
        self.judge_run_so_far();
        let mut found = take(&mut self.ledger.findings);
        // The fuel stays spent, or pausing would be a way round its limit.
        let fuel = (self.ledger.tool_fuel, self.ledger.rule_fuel);
        self.undo();
        (self.ledger.tool_fuel, self.ledger.rule_fuel) = fuel;
        self.ledger.findings = so_far;

        let is_new =
            |it: &Breach| anyway.iter().all(|old| (&old.kind, &old.why) != (&it.kind, &it.why));
        found.attempts.extend(take(&mut found.breaches).into_iter().filter(is_new));
        (turn, found)
    }

    fn judge_run_so_far(&mut self) {
        self.execution().judge_whole_run();
        self.sandbox.forget_run_fields();
    }
}
