//! Rhai, narrowed to what keeps a verdict exact: compiling scripts, and running them over a session.

mod builtins;
mod collection;
mod compile;
mod fuel;
mod habits;
mod instrument;
mod outbox;
mod program;
mod properties;
mod remarks;
mod run;
mod runtime;
mod sandbox;
mod stop;
mod syntax;
mod value;

pub use builtins::builtin_names;
pub(crate) use builtins::parse_time;
pub(crate) use compile::{Script, is_keyword};
pub(crate) use fuel::Fuel;
pub(crate) use outbox::{Emitted, Outbox};
pub(crate) use program::Program;
pub(crate) use run::Run;
pub(crate) use runtime::{Halt, invoke};
pub(crate) use sandbox::{Phase, Raised, Sandbox, SandboxCheckpoint};
pub(crate) use value::{Json, View, leaves, view};
