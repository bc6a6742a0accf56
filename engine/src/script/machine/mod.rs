//! The evaluator: runs the code that the compiler lowers Rhai's syntax tree to.
//!
//! What is evaluated when follows Rhai's own interpreter, since released worlds may depend on it.

mod callback;
mod calls;
mod chains;
pub(super) mod code;
mod expressions;
mod frames;
mod statements;

pub(super) use callback::Callback;
pub(crate) use frames::Machine;
pub(super) use frames::{Callee, Link, Native, Unit};
