//! Reading a run-set from a file.

use std::io::{self, Read};

use ironhide_graders::gate::RunSet;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::text;

/// Far more than the largest run-set takes with its verdicts beside it.
const FILE_BYTES: usize = 64 << 20;

#[derive(Deserialize)]
struct Envelope<T> {
    run_set: Option<T>,
    /// In the results of a test that was stopped.
    partial: Option<IgnoredAny>,
}

/// Reads a run-set, or the whole answer of `POST /ci/test`, which holds one.
pub fn read_run_set(input: impl Read) -> io::Result<RunSet> {
    let text = text::read_within(input, FILE_BYTES)?;
    if !text.trim_start().starts_with('{') {
        return Err(io::Error::other(
            "it is not a run-set: that is a JSON object with `suite_id` and `runs`",
        ));
    }
    let unread = |error| io::Error::other(format!("it is not a run-set: {error}"));
    let outline: Envelope<IgnoredAny> = serde_json::from_str(&text).map_err(unread)?;
    if outline.partial.is_some() {
        return Err(io::Error::other(
            "it is of a test that was stopped; finish that with --resume",
        ));
    }
    let run_set = match outline.run_set {
        Some(_) => serde_json::from_str::<Envelope<_>>(&text)
            .map(|it| it.run_set.expect("it was just seen")),
        None => serde_json::from_str(&text),
    };
    run_set.map_err(unread)
}
