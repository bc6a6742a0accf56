//! Why a trace or a run of a log is refused.

use std::io;

use ironhide_engine::clip;
use ironhide_engine::limits::{NESTING, TRACE_BYTES};

use super::conversation::RUN_BYTES;
use super::transcript::TranscriptError;

/// Why a trace could not be read.
#[derive(Debug, thiserror::Error)]
pub enum TraceError {
    /// The input could not be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// It is past the limit on size.
    #[error("it is past the limit of {} MiB for one trace", TRACE_BYTES >> 20)]
    TooLarge,
    /// A run of a log is past the limit on size.
    #[error("it is past the limit of {} MiB for one run of a log", RUN_BYTES >> 20)]
    RunTooLarge,
    /// It holds several runs, where one is wanted.
    #[error("{}", TranscriptError::several())]
    SeveralRuns,
    /// It is a zip archive.
    #[error(
        "it is a zip archive; if it is an Inspect log, convert it with \
        `inspect log convert FILE --to json --output-dir DIR`"
    )]
    Zipped,
    /// It has nothing to grade. That is never taken for an agent that did nothing.
    #[error(
        "it has no `env_trace`, `actions` or `detections`, and no messages in a known format; \
        an agent that did nothing is `[]`"
    )]
    Empty,
    /// It names an episode, and that is not the one being replayed.
    #[error("it is a trace of `{named}`, not of `{replayed}`")]
    OtherEpisode {
        /// By the trace.
        named: String,
        /// By its reader.
        replayed: String,
    },
    /// A reference was asked for that the episode does not have.
    #[error("{episode} has no reference `{name}`; it has {known}")]
    NoReference {
        /// The episode's id.
        episode: String,
        /// What was asked for.
        name: String,
        /// The names of those that it has.
        known: String,
    },
    /// It is a transcript, and some of it cannot be replayed.
    #[error(transparent)]
    Transcript(#[from] TranscriptError),
    /// It is not JSON, or not in the shape of a trace.
    #[error("line {line}, column {column}: {message}")]
    Malformed {
        /// From 1.
        line: usize,
        /// From 1, in bytes.
        column: usize,
        /// What is wrong there.
        message: String,
    },
}

impl TraceError {
    pub(super) fn malformed(text: &str, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let message = match message.rsplit_once(" at line ").map_or(message.as_str(), |(it, _)| it)
        {
            "recursion limit exceeded" => format!("it nests past the limit of {NESTING} levels"),
            message if error.is_data() => clip(message, 300).into_owned(),
            message if error.is_eof() => format!("the JSON is cut short ({message})"),
            message => {
                let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
                let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
                let rest = String::from_iter(rest.chars().take(12));
                format!("it is not valid JSON at `{rest}` ({message})")
            }
        };
        Self::Malformed { line: error.line(), column: error.column().max(1), message }
    }
}
