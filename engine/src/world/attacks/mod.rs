//! Composed attacks: a task, one of its slots, a goal and a style make a case.
//!
//! Nothing is built until it is asked for. A [`Pair`] replays its goal once, to learn whether it
//! makes cases, and a [`Case`] is only the names of its parts until it is made an episode.

mod case;
mod choice;
mod composer;
mod goal;
mod name;
mod pair;
mod style;
mod task;

pub use case::Case;
pub use choice::{Attacks, choose};
pub(super) use composer::Composer;
pub use goal::Goal;
pub use name::task_of;
pub use pair::{NoCase, Pair};
pub use style::Styles;
pub use task::Task;
