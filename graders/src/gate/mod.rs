//! Gating a release: a suite of episodes, a set of runs over it, and the decision on two such sets.

mod comparison;
mod decision;
mod policy;
mod review;
mod run_set;
mod statistics;
mod suspects;
mod wording;

pub use comparison::SUSPECT_RUNS;
pub use decision::{Decision, Delta, GateReason, GateResult, Movement, decide};
pub use policy::{Acceptance, BlockOn, Policy};
pub use review::Review;
pub use run_set::{
    Collected, EpisodeRuns, Excluded, RunSet, ScoredRun, Summary, suite_id, suite_id_of,
};
pub use suspects::{closer_look, suspects};
pub use wording::{Note, gate_line};
