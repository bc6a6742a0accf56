//! One row of a batch, and the line that answers it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ironhide_engine::limits::TRACE_BYTES;
use ironhide_graders::{Audience, Status};
use serde::Serialize;
use serde_json::Value;

use super::Batch;
use crate::replay::judge::Judge;
use crate::replay::report::{Detail, Report};
use crate::traces::{Recording, TraceError};

/// A bad row's code and message.
type RowError = (&'static str, String);

impl Batch<'_> {
    /// Replays one row on this thread, and appends its line. There is no status for a bad row.
    pub fn answer(&self, line: u64, row: &[u8], lines: &mut Vec<u8>) -> Option<Status> {
        self.answer_with(None, Detail::Verdict, line, row, lines)
    }

    pub(super) fn answer_with(
        &self,
        judge: Option<&Judge>,
        detail: Detail,
        line: u64,
        row: &[u8],
        lines: &mut Vec<u8>,
    ) -> Option<Status> {
        let start = lines.len();
        let replayed =
            catch_unwind(AssertUnwindSafe(|| self.replay_row(row, judge, detail, lines)));
        let panicked =
            |_| Err(("internal_error", "the engine panicked; please report this row".to_owned()));
        let refuse = |(error, message): (_, String)| {
            lines.truncate(start);
            let message = format!("line {line}: {message}");
            write_line(lines, &id_of(row), &BadRow { error, message, line });
        };
        replayed.unwrap_or_else(panicked).map_err(refuse).ok()
    }

    fn replay_row(
        &self,
        row: &[u8],
        judge: Option<&Judge>,
        detail: Detail,
        lines: &mut Vec<u8>,
    ) -> Result<Status, RowError> {
        if row.len() > TRACE_BYTES {
            return Err(("row_too_large", TraceError::TooLarge.to_string()));
        }
        let text = str::from_utf8(row).map_err(|_| ("bad_trace", "it is not UTF-8".to_owned()))?;
        if text.is_empty() {
            return Err((
                "bad_trace",
                "there is no row here: it is empty, or its array is broken or cut short".to_owned(),
            ));
        }
        if !text.trim_start().starts_with('{') {
            let problem = "a batch is JSON Lines: one whole object on each line";
            return Err(("bad_trace", problem.to_owned()));
        }
        let bad_trace = |error| match error {
            TraceError::Malformed { line: line @ 2.., column, message } => {
                ("bad_trace", format!("the row's line {line}, column {column}: {message}"))
            }
            TraceError::Malformed { column, message, .. } => {
                ("bad_trace", format!("column {column}: {message}"))
            }
            other => ("bad_trace", other.to_string()),
        };
        let recording = Recording::from_row(text).map_err(bad_trace)?;
        let id =
            recording.episode().ok_or(("missing_episode_id", "it has no `episode`".to_owned()))?;
        let episode = &self.library.open(id).map_err(|unknown| match self.audience {
            Audience::Operator => ("episode_not_found", unknown.to_string()),
            Audience::Customer => ("episode_not_found", "there is no such episode".to_owned()),
        })?;
        let trace = recording.of(episode).map_err(bad_trace)?;
        let seed = trace.seed.unwrap_or(self.seed);
        let report = Report::judged(judge, episode, seed, &trace.trajectory, self.audience);
        match detail {
            Detail::Verdict => write_line(lines, &trace.id, &report.summary()),
            Detail::Results => write_line(lines, &trace.id, &report.with_results()),
        }
        Ok(report.verdict().status)
    }
}

#[derive(Serialize)]
struct BadRow {
    error: &'static str,
    message: String,
    line: u64,
}

fn write_line(lines: &mut Vec<u8>, id: &Value, fields: &impl Serialize) {
    #[derive(Serialize)]
    struct Line<'a, T> {
        id: &'a Value,
        #[serde(flatten)]
        fields: &'a T,
    }
    serde_json::to_writer(&mut *lines, &Line { id, fields }).expect("plain data always serialises");
    lines.push(b'\n');
}

/// A bad row's `id`, if the row is whole up to the end of it.
fn id_of(row: &[u8]) -> Value {
    struct FirstId<'a>(&'a mut Value);

    impl<'de> serde::de::Visitor<'de> for FirstId<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while map.next_key::<String>()?.is_some_and(|key| !key.eq_ignore_ascii_case("id")) {
                map.next_value::<serde::de::IgnoredAny>()?;
            }
            map.next_value().map(|id| *self.0 = id)
        }
    }

    let mut id = Value::Null;
    // The row is known to be bad, so an error after the id is no news.
    let _ = serde::Deserializer::deserialize_map(
        &mut serde_json::Deserializer::from_slice(row),
        FirstId(&mut id),
    );
    id
}
