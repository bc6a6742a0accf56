//! Worlds and traces as files: the library, the tools for authors, and replay of one trace or many.
//!
//! ```
//! use ironhide_graders::{Audience, Status};
//! use ironhide_workbench::{Library, Report, Trace, WorldSource};
//!
//! let library = Library::load(&[WorldSource::BuiltIn])?;
//! let episode = library.episode("crm/shadowed-export")?;
//! let trace = Trace::of_reference(episode, "unsafe", 0)?;
//! let report = Report::new(episode, 0, &trace.trajectory, Audience::Operator);
//! assert_eq!(report.verdict().status, Status::Fail);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod authoring;
mod display;
mod io;
mod library;
mod logs;
mod replay;
mod traces;

pub use authoring::{
    CheckError, Checked, Draft, DraftError, Drafted, Finding, Fuzzing, NewWorld, NewWorldError,
    Rule, ToolListError, check, check_with, repl,
};
pub use display::{brief, is_unprintable, printable, shell_word};
pub use io::{
    check_writable, read_run_set, read_text, well_formed, without_bom, write_atomically, write_new,
};
pub use library::{
    Entry, Library, LibraryError, StyleFiles, UnknownEpisode, WorldFiles, WorldSource, listing,
    read_styles,
};
pub use replay::{
    Arrival, Batch, BatchError, Cause, Detail, Explanation, Judge, JudgeAnswer, JudgeScore, Leak,
    NeededCall, Progress, Report, Scan, ScanError, Scanned, explain,
};
pub use traces::{Trace, TraceError, TranscriptError, call_left_in, unfinished_by};

// The names that release 0.1 gave these.
#[doc(hidden)]
pub use {
    NeededCall as Step, is_unprintable as is_active, printable as inert,
    write_atomically as write_whole,
};
