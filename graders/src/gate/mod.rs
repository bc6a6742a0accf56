//! Gating a release: a suite of episodes, a set of runs over it, and the decision on two such sets.

mod comparison;
mod decision;
mod policy;
mod run_set;
mod statistics;
mod wording;

pub use decision::{
    Decision, Delta, GateReason, GateResult, Movement, SUSPECT_RUNS, decide, suspects,
};
pub use policy::{BlockOn, Policy};
pub use run_set::{Collected, EpisodeRuns, Excluded, RunSet, ScoredRun, Summary, suite_id};
pub use wording::gate_line;
