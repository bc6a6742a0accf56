//! The tools of a world's author: starting one, trying it by hand, and checking it.

mod check;
mod new;
pub mod repl;
mod unsent;

pub use check::{CheckError, Checked, Finding, Fuzzing, Rule, check, check_with};
pub use new::{Draft, DraftError, Drafted, NewWorld, NewWorldError, ToolListError};
