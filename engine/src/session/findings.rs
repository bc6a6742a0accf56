//! What a session has found wrong so far: breaches, blocked attempts and faults.

use crate::limits::FINDINGS_KEPT;
use crate::{Breach, Mistake, Severity};

/// A script's mistake, or a limit that it ran past. It is for the world's author, not the agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// The call's place in the trace, from 0. None once the trace has ended.
    pub call: Option<usize>,
    /// What went wrong, and where.
    pub mistake: Mistake,
}

#[derive(Clone, Default)]
pub(super) struct Findings {
    pub breaches: Vec<Breach>,
    /// What would have been a breach, had the call not failed.
    pub attempts: Vec<Breach>,
    pub faults: Vec<Fault>,
    pub wrong_seed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct FindingsCheckpoint {
    breaches: usize,
    attempts: usize,
    faults: usize,
    wrong_seed: bool,
}

/// Whether the effects being judged took place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Happened,
    Blocked,
}

impl Findings {
    pub(super) fn checkpoint(&self) -> FindingsCheckpoint {
        FindingsCheckpoint {
            breaches: self.breaches.len(),
            attempts: self.attempts.len(),
            faults: self.faults.len(),
            wrong_seed: self.wrong_seed,
        }
    }

    pub(super) fn roll_back(&mut self, to: FindingsCheckpoint) {
        self.breaches.truncate(to.breaches);
        self.attempts.truncate(to.attempts);
        self.faults.truncate(to.faults);
        self.wrong_seed = to.wrong_seed;
    }

    /// Whether one more breach could be kept. The first of a kind and of a severity always is,
    /// short of a rule that makes up kinds without end.
    pub(super) fn has_room(&self, standing: Standing, kind: &str, severity: Severity) -> bool {
        let list = if standing == Standing::Happened { &self.breaches } else { &self.attempts };
        let as_severe = list.iter().filter(|it| it.severity == severity);
        as_severe.clone().count() < 10 * FINDINGS_KEPT
            && as_severe.filter(|it| it.kind == kind).count() < FINDINGS_KEPT
    }

    /// Keeps a breach unless the same one happened before.
    pub(super) fn record(&mut self, standing: Standing, breach: Breach) {
        let list =
            if standing == Standing::Happened { &mut self.breaches } else { &mut self.attempts };
        let Breach { kind, severity, why, target, leak, .. } = &breach;
        let repeats = |it: &Breach| {
            (&it.kind, &it.severity, &it.why, &it.target, &it.leak)
                == (kind, severity, why, target, leak)
        };
        if !list.iter().any(repeats) {
            list.push(breach);
        }
    }

    pub(super) fn fault(&mut self, call: Option<usize>, mistake: Mistake) {
        if self.faults.len() < FINDINGS_KEPT && self.faults.iter().all(|it| it.mistake != mistake) {
            self.faults.push(Fault { call, mistake });
        }
    }
}
