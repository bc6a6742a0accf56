//! The text of one run, split off its file and not yet parsed.

use super::outline::Item;
use crate::io::text;
use crate::traces::conversation::{Conversation, RUN_BYTES};
use crate::traces::error::TraceError;
use crate::traces::trace;

#[derive(Debug, Default)]
pub(crate) struct RawRun {
    /// Its items, each on a line of its own.
    text: Vec<u8>,
    /// Where each item begins in `text`, and at which line of the file.
    starts: Vec<(usize, usize)>,
    pub(super) number: Option<usize>,
    /// What its file says for all of its runs.
    pub(super) system: String,
    pub(super) unfinished: Option<&'static str>,
}

impl RawRun {
    pub(crate) fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Its place in the file from 1, or None if the file holds only this run.
    pub(crate) fn number(&self) -> Option<usize> {
        self.number
    }

    /// The costly part.
    pub(crate) fn read(self) -> Result<Conversation, TraceError> {
        if self.text.len() > RUN_BYTES {
            return Err(TraceError::RunTooLarge);
        }
        let text = text::utf8(self.text, self.starts.first().map_or(1, |it| it.1))?;
        let mut conversation = trace::conversation(&text).map_err(|mut error| {
            if let TraceError::Malformed { line, .. } = &mut error {
                *line = line_in_file(&text, &self.starts, *line);
            }
            error
        })?;
        if conversation.system.is_empty() {
            conversation.system = self.system;
        }
        conversation.unfinished = conversation.unfinished.or(self.unfinished.map(str::to_owned));
        Ok(conversation)
    }

    /// Past the limit nothing more is kept, and `read` refuses the run.
    pub(super) fn push(&mut self, Item { bytes, line, .. }: Item) {
        if self.text.is_empty() {
            (self.text, self.starts) = (bytes, vec![(0, line)]);
        } else if self.text.len() <= RUN_BYTES {
            self.text.push(b'\n');
            self.starts.push((self.text.len(), line));
            self.text.extend(bytes);
        }
    }
}

fn line_in_file(text: &str, starts: &[(usize, usize)], line: usize) -> usize {
    let at: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let item = starts.iter().rfind(|it| it.0 <= at);
    item.map_or(line, |(start, first)| first + text[*start..at].matches('\n').count())
}
