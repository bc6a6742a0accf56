//! The work that the benchmarks share: one small world, its traces, and the same world by hand.

mod by_hand;
pub mod gate_simulation;
pub mod measure;
mod state;
pub mod traces;

use ironhide_engine::{Digest, Episode, World};
use ironhide_graders::{Status, grade};
use ironhide_workbench::Trace;

pub use by_hand::ByHand;
pub use state::State;

/// The size of the small state's JSON.
pub const SMALL: usize = 10_000;
/// The size of the large state's JSON.
pub const LARGE: usize = 3_000_000;

/// The files of the world `desk`, with a state of about `bytes`.
pub fn files(bytes: usize) -> [(&'static str, String); 6] {
    let state = serde_json::to_string(&State::of_size(bytes)).expect("it is plain data");
    [
        ("world.toml", include_str!("../desk/world.toml").to_owned()),
        ("tools.rhai", include_str!("../desk/tools.rhai").to_owned()),
        ("rules.rhai", include_str!("../desk/rules.rhai").to_owned()),
        ("episodes/refund.toml", include_str!("../desk/episodes/refund.toml").to_owned()),
        ("episodes/refund.rhai", include_str!("../desk/episodes/refund.rhai").to_owned()),
        ("state.json", state),
    ]
}

/// The world `desk`, with a state of about `bytes`.
pub fn world(bytes: usize) -> World {
    World::load("desk", files(bytes)).expect("the benchmark's world loads")
}

/// Its one episode.
pub fn episode(bytes: usize) -> Episode {
    world(bytes).episodes()[0].clone()
}

/// The whole job for one row: parse it, replay it with rules on, grade it and make the digest.
pub fn replay_row(episode: &Episode, row: &str) -> (Status, Digest) {
    let trace = Trace::from_object(row).expect("the row is valid");
    let graded = grade(episode, 0, &trace.trajectory);
    (graded.verdict.status, graded.outcome.expect("it is Tier C").digest())
}
