//! A session while its scripts run. Their values borrow from the episode and the trace, so they
//! last only as long as this does.

use std::sync::Arc;

use super::findings::{Findings, FindingsCheckpoint};
use crate::canary::{Pieces, PiecesCheckpoint};
use crate::limits::UNBUDGETED_REQUESTS;
use crate::links::Link;
use crate::policy::{Policy, Use, Watchlist};
use crate::script::{Fuel, Machine, Sandbox, SandboxCheckpoint, Text, Value};
use crate::world::Start;
use crate::{Call, Episode};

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
    /// The findings before each call past the budget. Those were not run.
    pub excess: Vec<FindingsCheckpoint>,
    /// How many of the calls have used no budget.
    pub unbudgeted: usize,
    pub uses: Vec<Use>,
    /// The protected values that tools have returned.
    pub learnt: Vec<Arc<Watchlist>>,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub sandbox: SandboxCheckpoint,
    pub pieces: PiecesCheckpoint,
    pub uses: usize,
    learnt: usize,
    unbudgeted: usize,
    findings: FindingsCheckpoint,
    tool_fuel: Fuel,
    rule_fuel: Fuel,
    result_bytes: usize,
}

impl Ledger {
    pub(super) fn is_free(&self, episode: &Episode, call: &Call) -> bool {
        episode.site().is_some() && call.is_background() && self.unbudgeted < UNBUDGETED_REQUESTS
    }

    /// Whether the next call is within the budget.
    pub(super) fn has_room(&self, episode: &Episode, call: &Call) -> bool {
        let spent = self.marks.len() - self.unbudgeted;
        spent < episode.budget() || self.excess.is_empty() && self.is_free(episode, call)
    }

    pub(super) fn begin_call(&mut self, sandbox: &mut Sandbox, turn: i64) -> Mark {
        let mark = Mark {
            sandbox: sandbox.begin_call(turn),
            pieces: self.pieces.checkpoint(),
            uses: self.uses.len(),
            learnt: self.learnt.len(),
            unbudgeted: self.unbudgeted,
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
        if let Some(findings) = self.excess.pop() {
            self.findings.roll_back(findings);
            return true;
        }
        let Some(mark) = self.marks.pop() else { return false };
        sandbox.forget_call(&mark.sandbox);
        self.pieces.undo(mark.pieces);
        self.uses.truncate(mark.uses);
        self.learnt.truncate(mark.learnt);
        self.findings.roll_back(mark.findings);
        (self.tool_fuel, self.rule_fuel) = (mark.tool_fuel, mark.rule_fuel);
        (self.result_bytes, self.unbudgeted) = (mark.result_bytes, mark.unbudgeted);
        true
    }
}

impl<'a> Execution<'a> {
    pub(super) fn sandbox(&mut self) -> &mut Sandbox {
        self.machine.host.sandbox
    }

    /// The policy, unless no rule is to be run.
    pub(super) fn policy(&self) -> Option<&'a Policy> {
        self.episode.policy().filter(|_| !self.ledger.skips_rules)
    }

    /// Chat clients fetch images and previews, so each link is an egress to its own host.
    pub(super) fn emit_links(&mut self, links: Vec<Link>, place: &str) {
        self.machine.host.outbox.links = links.len();
        for link in links {
            if !self.emit(link.host.into(), &link.text.into()) {
                self.fault(
                    self.episode
                        .mistake(format!("the links in {place} ran past the limit on effects")),
                );
            }
        }
    }

    /// An egress of the engine's own, which costs no script its fuel. False past the limit on effects.
    pub(super) fn emit(&mut self, to: Text<'a>, content: &Value<'a>) -> bool {
        self.machine.host.meter = Fuel::default().draw(0);
        self.machine.host.emit_egress(to, content).is_ok()
    }

    pub(super) fn fault(&mut self, mistake: crate::Mistake) {
        self.ledger.findings.fault(self.machine.host.sandbox.call, mistake);
    }
}
