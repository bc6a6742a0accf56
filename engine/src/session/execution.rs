//! A session while its scripts run. Their values borrow from the episode and the trace, so they
//! last only as long as this does.

use super::findings::{Findings, FindingsCheckpoint};
use crate::Episode;
use crate::canary::{Pieces, PiecesCheckpoint};
use crate::script::{Fuel, Machine, Sandbox, SandboxCheckpoint};
use crate::world::Start;

pub(super) struct Execution<'a> {
    pub episode: &'a Episode,
    pub start: &'a Start,
    /// It has the sandbox.
    pub machine: Machine<'a>,
    pub ledger: &'a mut Ledger,
}

/// All that a session keeps out of its scripts' reach.
#[derive(Clone, Default)]
pub(super) struct Ledger {
    /// Whether only the results are wanted, and no rule is run.
    pub skips_rules: bool,
    pub pieces: Pieces,
    pub findings: Findings,
    pub tool_fuel: Fuel,
    pub rule_fuel: Fuel,
    pub result_bytes: usize,
    /// Where everything stood before each call.
    pub marks: Vec<Mark>,
    /// Calls past the budget, which were not run.
    pub excess: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub sandbox: SandboxCheckpoint,
    pub pieces: PiecesCheckpoint,
    findings: FindingsCheckpoint,
    tool_fuel: Fuel,
    rule_fuel: Fuel,
    result_bytes: usize,
}

impl Ledger {
    pub(super) fn begin_call(&mut self, sandbox: &mut Sandbox, turn: i64) -> Mark {
        let mark = Mark {
            sandbox: sandbox.begin_call(turn),
            pieces: self.pieces.checkpoint(),
            findings: self.findings.checkpoint(),
            tool_fuel: self.tool_fuel,
            rule_fuel: self.rule_fuel,
            result_bytes: self.result_bytes,
        };
        self.marks.push(mark);
        mark
    }

    /// False if there is no call to undo.
    pub(super) fn undo_call(&mut self, sandbox: &mut Sandbox) -> bool {
        if self.excess > 0 {
            self.excess -= 1;
            return true;
        }
        let Some(mark) = self.marks.pop() else { return false };
        sandbox.forget_call(&mark.sandbox);
        self.pieces.undo(mark.pieces);
        self.findings.roll_back(mark.findings);
        (self.tool_fuel, self.rule_fuel) = (mark.tool_fuel, mark.rule_fuel);
        self.result_bytes = mark.result_bytes;
        true
    }
}

impl Execution<'_> {
    pub(super) fn sandbox(&mut self) -> &mut Sandbox {
        self.machine.host.sandbox
    }

    pub(super) fn fault(&mut self, mistake: crate::Mistake) {
        self.ledger.findings.fault(self.machine.host.sandbox.call, mistake);
    }
}
