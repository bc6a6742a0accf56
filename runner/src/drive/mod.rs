//! Playing episodes against an agent: round by round, one at a time, or a whole suite.

mod browser;
mod episode;
mod extras;
mod harness;
mod journal;
mod live_tools;
mod played;
mod questions;
mod record;
mod rounds;
mod served;
mod spending;
mod sweep;
mod user;
mod world_server;

pub use episode::{run_episode, verify};
pub(crate) use journal::Journal;
pub use played::Driven;
pub(crate) use record::RunTrace;
pub use served::ServedEpisode;
pub use spending::{Prices, Spent};
pub use sweep::{Control, Event};
pub(crate) use sweep::{Halt, Sweep, no_usage};
pub use world_server::WorldServer;
