//! Worlds and traces as files: the library, the tools for authors, and replay of one trace or many.

mod batch;
mod check;
mod explain;
mod inert;
mod library;
mod listing;
mod new;
pub mod repl;
mod report;
mod run_set;
mod shell;
mod shrink;
mod strings;
mod text;
mod trace;
mod transcript;
mod unsent;
mod whole;

pub use batch::{Batch, BatchError, Progress};
pub use check::{CheckError, Checked, Finding, Fuzzing, Rule, check};
pub use explain::{Arrival, Cause, Explanation, Leak, Step, explain};
pub use inert::{brief, inert, is_active};
pub use library::{Library, LibraryError, UnknownEpisode, WorldFiles, WorldSource};
pub use listing::listing;
pub use new::{NewWorld, NewWorldError, ToolListError};
pub use report::Report;
pub use run_set::read_run_set;
pub use shell::shell_word;
pub use text::read_text;
pub use trace::{Trace, TraceError};
pub use transcript::TranscriptError;
pub use whole::{check_writable, write_new, write_whole};
