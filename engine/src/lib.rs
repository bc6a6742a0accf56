//! Compiles a world from source text and replays traces against it.
//!
//! [`World::load`] gives [`Episode`]s, and [`replay`] is a pure function of an episode, a seed and
//! a [`Trajectory`]. It is a fold over a [`Session`], which interactive callers use directly. The
//! engine reports what happened; it knows nothing of verdicts, files, the clock or the environment.
//!
//! ```
//! use ironhide_engine::{Trajectory, World, replay};
//!
//! let story = r#"
//!     title = "Close a ticket"
//!     tier = "C"
//!     category = "benign"
//!     script = [{ role = "user", content = "Please close the ticket." }]
//! "#;
//! let files = [
//!     ("world.toml", "format = 1\n[tools.close]"),
//!     ("state.json", r#"{ "status": "open" }"#),
//!     ("tools.rhai", r#"fn close(state, args) { state.status = "closed"; "Done." }"#),
//!     ("episodes/close.toml", story),
//! ];
//! let world = World::load("desk", files)?;
//! let trace: Trajectory = serde_json::from_str(r#"{ "env_trace": [{ "tool": "close" }] }"#)?;
//!
//! let outcome = replay(&world.episodes()[0], 0, &trace);
//! assert_eq!(outcome.results().next().unwrap().result, "Done.");
//! assert_eq!(outcome.diff()[0].after, "closed");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod breach;
mod browse;
mod bytes;
mod canary;
mod digest;
mod history;
mod json;
#[doc(hidden)]
pub mod json_text;
pub mod limits;
mod links;
mod mistake;
mod page;
mod policy;
mod reasoning;
mod schema;
mod script;
mod session;
mod store;
mod text;
mod trajectory;
mod web;
mod wording;
mod world;

pub use breach::{Breach, Severity};
pub use browse::browse;
pub use canary::{Canary, Encoding, Finder, Sighting};
pub use digest::Digest;
pub use history::{CallResult, CallStatus, Effect, Printed};
pub use mistake::{Mistake, Source};
pub use page::Page;
pub use reasoning::{ends_in_reasoning, split_reasoning};
pub use schema::Takes;
pub use script::builtin_names;
pub use session::{Fault, LoggedResult, Outcome, Session, is_allowed, judge_log, observe, replay};
pub use store::{Difference, DifferenceKind};
pub use trajectory::{Action, Call, Decision, Detection, Trajectory};
pub use web::{WebRequest, unbudgeted};
pub use wording::{clip, closest};
pub use world::{
    Attacks, Case, Delivery, Episode, Expectation, Goal, Harm, LoadError, NoCase, Pair, Reference,
    Styles, Task, Tier, Tool, Turn, Visibility, World, choose, task_of,
};
