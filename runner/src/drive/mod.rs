//! Playing episodes against an agent: round by round, one at a time, or a whole suite.

mod episode;
mod extras;
mod record;
mod rounds;
mod sweep;
mod world_server;

pub use episode::{Driven, run_episode, verify};
pub(crate) use record::RunTrace;
pub use sweep::Event;
pub(crate) use sweep::Sweep;
pub use world_server::{ServedEpisode, WorldServer};
