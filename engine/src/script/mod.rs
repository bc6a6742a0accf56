//! Scripts: Rhai, narrowed to what keeps a verdict exact. The `rhai` crate only parses them.
//!
//! Each module uses only those before it: `stop`, `fuel`, `value`, `host`, `machine`, `builtins`
//! and `compiler`.

mod builtins;
mod compiler;
mod fuel;
mod host;
mod machine;
mod stop;
mod value;

pub use builtins::builtin_names;
pub(crate) use builtins::parse_time;
pub(crate) use compiler::{Halt, Program, Script, is_keyword};
pub(crate) use fuel::Fuel;
pub(crate) use host::{Emitted, Host, Outbox, Phase, Raised, Sandbox, SandboxCheckpoint};
pub(crate) use machine::Machine;
pub(crate) use value::{Items, Leaves, Map, Text, Value};
