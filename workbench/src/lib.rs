//! Worlds and traces as files: the library, the world checker, and replay of one trace or many.

mod batch;
mod check;
mod library;
mod report;
mod rows;
mod run_set;
mod text;
mod trace;

pub use batch::{Batch, BatchError, Progress};
pub use check::{Checked, check};
pub use library::{Library, LibraryError, UnknownEpisode, WorldSource};
pub use report::Report;
pub use run_set::read_run_set;
pub use text::read_text;
pub use trace::{Trace, TraceError};
