//! Splits a log into its runs, in flat memory and without parsing them.

mod held;
mod items;
mod outline;
mod raw_run;
mod scanner;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::io::Read;

use ironhide_engine::limits::TRACE_BYTES;

use super::error::TraceError;
use crate::io::text;
use held::Held;
use items::{Items, Piece};
use outline::{Item, Kind};
pub(crate) use raw_run::RawRun;
pub(crate) use scanner::Scanner;

/// The runs of one file, split off one by one and cheaply, so that other threads can read them.
/// A file whose lines are the messages or the requests of one run is one run. A bad run is an
/// error, and the others still come.
pub(crate) fn runs(
    input: impl Read + Send + 'static,
) -> impl Iterator<Item = Result<RawRun, TraceError>> + Send {
    let mut runs = Runs::new(text::decoded(input), Requests::ByConversation).peekable();
    let nothing = runs.peek().is_none().then_some(Err(TraceError::Empty));
    let mut count = 0;
    let numbered = std::iter::from_fn(move || {
        let run = runs.next()?;
        count += 1;
        let number = (count > 1 || runs.peek().is_some()).then_some(count);
        Some(run.map(|mut run| {
            run.number = number;
            run
        }))
    });
    nothing.into_iter().chain(numbered)
}

/// Refuses a file of several runs. One that is broken is left to the parser, which can say more.
pub(super) fn expect_one_run(bytes: &[u8]) -> Result<(), TraceError> {
    let mut count = 0;
    for run in Runs::new(bytes, Requests::OfOneRun) {
        match run {
            Ok(_) => count += 1,
            Err(zipped @ TraceError::Zipped) => return Err(zipped),
            // The rest of it was not read.
            Err(_) if bytes.len() > TRACE_BYTES => {}
            Err(_) => return Ok(()),
        }
    }
    if count > 1 { Err(TraceError::SeveralRuns) } else { Ok(()) }
}

/// What a request is taken for, if it does not continue the one before it.
#[derive(PartialEq)]
enum Requests {
    /// A helper's, within the run.
    OfOneRun,
    /// The start of another run.
    ByConversation,
}

/// The run that the next item may belong to.
#[derive(Default)]
struct Open {
    run: RawRun,
    /// Its latest history, and the parts that have followed that.
    history: Option<Item>,
    parts: Vec<Item>,
    has_parts: bool,
    /// A run with a broken line is bad as a whole: that line may have held a call.
    error: Option<TraceError>,
}

impl Open {
    fn settle(&mut self) {
        self.history
            .take()
            .into_iter()
            .chain(self.parts.drain(..))
            .for_each(|it| self.run.push(it));
    }

    fn is_empty(&self) -> bool {
        self.history.is_none() && self.run.bytes() == 0 && self.error.is_none()
    }

    /// Whether a line that cannot be told is likely one of its own.
    fn expects_more(&self) -> bool {
        self.has_parts || self.history.as_ref().is_some_and(Item::is_a_request)
    }
}

struct Runs<R> {
    items: Items<R>,
    requests: Requests,
    open: Open,
    held: Held,
    ready: VecDeque<Result<RawRun, TraceError>>,
    has_a_bad_line: bool,
}

impl<R: Read> Iterator for Runs<R> {
    type Item = Result<RawRun, TraceError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            match self.items.next() {
                Some(Piece::Item(item)) => self.add(item),
                Some(Piece::Bad(error)) => self.add_bad(error),
                Some(Piece::End) => self.close(),
                None => {
                    self.close();
                    self.held.take_all().for_each(|it| self.add_trace(it));
                    break;
                }
            }
        }
        self.ready.pop_front()
    }
}

impl<R: Read> Runs<R> {
    fn new(input: R, requests: Requests) -> Self {
        let (items, open, held) = (Items::new(input), Open::default(), Held::default());
        Self { items, requests, open, held, ready: VecDeque::new(), has_a_bad_line: false }
    }

    fn add(&mut self, item: Item) {
        match item.kind() {
            Kind::Run => {
                self.close();
                let mut run = RawRun::default();
                run.push(item);
                run.system.clone_from(&self.items.system);
                self.ready.push_back(Ok(run));
            }
            Kind::Span(trace) => {
                self.ready.extend(self.held.add(trace, item).err().map(Err));
                while let Some(stale) = self.held.take_stale() {
                    self.add_trace(stale);
                }
            }
            Kind::History => {
                let is_new = match &self.open.history {
                    None => !self.open.has_parts,
                    Some(before) => {
                        (self.requests == Requests::ByConversation || before.has_ended())
                            && !item.continues(before)
                    }
                };
                if is_new {
                    self.close();
                }
                self.open.settle();
                self.open.history = Some(item);
            }
            kind => {
                if kind == Kind::Unknown && !self.open.expects_more() {
                    self.close();
                }
                self.open.has_parts |= kind == Kind::Part;
                self.open.parts.push(item);
                // A request is followed by its response, and by little else.
                if self.open.history.is_none() || self.open.parts.len() > 2 {
                    self.open.settle();
                }
            }
        }
    }

    fn add_bad(&mut self, error: TraceError) {
        self.has_a_bad_line = true;
        if !self.open.expects_more() {
            self.close();
        }
        self.open.error.get_or_insert(error);
    }

    fn add_trace(&mut self, mut trace: RawRun) {
        let doubt = "a broken line of its file may have held some of its spans";
        trace.unfinished = self.has_a_bad_line.then_some(doubt);
        self.ready.push_back(Ok(trace));
    }

    fn close(&mut self) {
        let mut open = std::mem::take(&mut self.open);
        if !open.is_empty() {
            open.settle();
            self.ready.push_back(open.error.map_or(Ok(open.run), Err));
        }
    }
}
