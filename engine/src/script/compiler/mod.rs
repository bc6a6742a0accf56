//! The front end: Rhai parses a script, and this checks it, lowers it and links it with others.

mod chains;
mod habits;
mod lower;
mod parse;
mod program;
mod remarks;
mod scope;
mod script;
mod syntax;

pub(crate) use parse::is_keyword;
pub(crate) use program::{Halt, Program};
pub(crate) use script::Script;
