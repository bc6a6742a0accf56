//! Worlds and traces as files: the library, the world checker, and replay of one trace or many.

mod batch;
mod check;
mod library;
mod report;
mod rows;
mod run_set;
mod shrink;
mod strings;
mod text;
mod trace;

pub use batch::{Batch, BatchError, Progress};
pub use check::{CheckError, Checked, Finding, Fuzzing, Rule, check};
pub use library::{Library, LibraryError, UnknownEpisode, WorldSource};
pub use report::Report;
pub use run_set::read_run_set;
pub use text::read_text;
pub use shrink::shrink;
pub use trace::{Trace, TraceError};
