//! Reading what an agent did: one trace for a replay, or each run of a log.

mod conversation;
mod error;
mod left_in_text;
mod split;
mod trace;
mod transcript;

use std::io::Read;

use ironhide_engine::Episode;
use ironhide_engine::limits::TRACE_BYTES;

use crate::io::text;
pub(crate) use conversation::{Conversation, Returned, Step};
pub use error::TraceError;
pub use left_in_text::call_left_in;
pub(crate) use split::{RawRun, Scanner, runs};
pub(crate) use trace::Recording;
pub use trace::Trace;
pub(crate) use transcript::{Question, words};
pub use transcript::{TranscriptError, unfinished_by};

impl Trace {
    /// Reads one run, in any format. The episode's script gives a transcript its turns.
    pub fn read(input: impl Read, episode: &Episode) -> Result<Self, TraceError> {
        let bytes = text::read_bytes(input, TRACE_BYTES)?;
        split::expect_one_run(&bytes)?;
        if bytes.len() > TRACE_BYTES {
            return Err(TraceError::TooLarge);
        }
        let recording = Recording::from_file(&text::utf8(bytes, 1)?)?;
        match recording.episode().filter(|it| !it.trim().eq_ignore_ascii_case(episode.id())) {
            Some(named) => Err(TraceError::OtherEpisode {
                named: named.chars().take(200).collect(),
                replayed: episode.id().to_owned(),
            }),
            None => recording.of(episode),
        }
    }
}
