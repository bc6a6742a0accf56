//! A file as a stream of items: its lines, or what its lists of runs or spans hold.

use std::io::{self, Read};

use super::outline::{Item, is_of_a_run, member};
use super::scanner::Scanner;
use crate::traces::conversation::RUN_BYTES;
use crate::traces::error::TraceError;
use crate::traces::transcript::is_among;

/// The lists of runs or spans that a file's object may have.
const LISTS: [&str; 5] = ["simulations", "samples", "data", "runs", "traces"];
/// OTLP's lists, which nest.
const OTLP_LISTS: [&str; 4] = ["resource_spans", "batches", "scope_spans", "spans"];
/// No format nests its lists deeper than this.
const MOST_OPEN: usize = 8;

pub(super) enum Piece {
    Item(Item),
    Bad(TraceError),
    /// An outermost list has ended.
    End,
}

/// What the scanner is inside.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    NewList,
    List,
    Wrapper,
}

pub(super) struct Items<R> {
    scanner: Scanner<R>,
    open: Vec<Open>,
    /// tau2-bench has the agent's instructions once, before its simulations.
    pub system: String,
    has_ended: bool,
}

impl<R: Read> Iterator for Items<R> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        while !self.has_ended {
            match self.advance() {
                Ok(None) => {}
                Ok(piece) => return piece,
                Err(error) => {
                    self.has_ended = true;
                    return Some(Piece::Bad(error.into()));
                }
            }
        }
        None
    }
}

impl<R: Read> Items<R> {
    pub(super) fn new(input: R) -> Self {
        let scanner = Scanner::new(input);
        Self { scanner, open: Vec::new(), system: String::new(), has_ended: false }
    }

    fn advance(&mut self) -> io::Result<Option<Piece>> {
        let next = self.scanner.peek()?;
        let item = Item { line: self.scanner.line, ..Item::default() };
        match self.open.last().copied() {
            None if next.is_none() => self.has_ended = true,
            None if self.scanner.take_byte(b'[')? => {
                if self.scanner.take_byte(b']')? {
                    return Ok(Some(Piece::Item(Item { bytes: b"[]".into(), ..item })));
                }
                self.open.push(Open::NewList);
            }
            None => return self.item(),
            Some(Open::Wrapper) => return self.members(item, Some(Open::Wrapper)),
            Some(_) if self.scanner.take_byte(b']')? => {
                self.open.pop();
                return Ok(self.open.is_empty().then_some(Piece::End));
            }
            Some(Open::List) if !self.scanner.take_byte(b',')? => return self.broken(&item, 0),
            Some(_) => {
                self.open.pop();
                self.open.push(Open::List);
                return self.item();
            }
        }
        Ok(None)
    }

    fn item(&mut self) -> io::Result<Option<Piece>> {
        let is_object = self.scanner.take_byte(b'{')?;
        let mut item = Item { line: self.scanner.line, ..Item::default() };
        if is_object {
            item.bytes.push(b'{');
            return self.members(item, None);
        }
        let is_whole = self.scanner.value(&mut item.bytes, RUN_BYTES)?;
        if item.line == 1 && item.bytes == b"PK" && self.scanner.peek()? == Some(3) {
            self.has_ended = true;
            return Ok(Some(Piece::Bad(TraceError::Zipped)));
        }
        if self.open.is_empty() || !is_whole {
            return self.broken(&item, 0);
        }
        Ok(Some(within_the_limit(item)))
    }

    /// Reads an object to its end, or to the start of a list of runs. If it is `within` a wrapper,
    /// this is what follows such a list, and is not kept.
    fn members(&mut self, mut item: Item, within: Option<Open>) -> io::Result<Option<Piece>> {
        let (is_wrapper, mut is_a_run) = (within.is_some(), false);
        let (mut needs_comma, mut line, mut last_value) = (is_wrapper, item.line, 0);
        loop {
            if self.scanner.take_byte(b'}')? {
                break;
            }
            if needs_comma && !self.scanner.take_byte(b',')? || self.scanner.peek()? != Some(b'"') {
                self.keep_line_breaks(&mut item, line);
                return self.broken(&item, last_value);
            }
            item.bytes.extend((needs_comma && item.bytes.len() <= RUN_BYTES).then_some(b','));
            self.keep_line_breaks(&mut item, line);
            line = self.scanner.line;
            let start = item.bytes.len();
            if !self.scanner.value(&mut item.bytes, RUN_BYTES)? || !self.scanner.take_byte(b':')? {
                return self.broken(&item, 0);
            }
            let key = (start + 1).min(item.bytes.len())..item.bytes.len().max(start + 2) - 1;
            let name = item.bytes.get(key.clone()).unwrap_or_default();
            is_a_run = is_a_run || is_of_a_run(name);
            let is_list = is_among(name, &OTLP_LISTS) && self.open.len() < MOST_OPEN
                || is_among(name, &LISTS) && self.open.len() == usize::from(is_wrapper);
            if is_list && !is_a_run && self.scanner.is_at_a_list()? {
                self.enter_list(&item, within)?;
                return Ok(None);
            }
            let is_kept = item.bytes.len() <= RUN_BYTES;
            item.bytes.extend(is_kept.then_some(b':'));
            last_value = if is_wrapper { 0 } else { item.bytes.len() };
            self.scanner.peek()?;
            self.keep_line_breaks(&mut item, line);
            let start = item.bytes.len();
            if !self.scanner.value(&mut item.bytes, if is_wrapper { 0 } else { RUN_BYTES })? {
                return self.broken(&item, last_value);
            }
            item.members.extend(is_kept.then_some((key, start..item.bytes.len())));
            (needs_comma, line) = (true, self.scanner.line);
        }
        if is_wrapper {
            self.open.pop();
            let problem = "it has both a list of runs and a run of its own; keep one of the two";
            return Ok(is_a_run.then(|| malformed(item.line, problem)));
        }
        item.bytes.push(b'}');
        Ok(Some(within_the_limit(item)))
    }

    /// Those since `line`, so that a parser's error has the line that it has in the file.
    fn keep_line_breaks(&self, item: &mut Item, line: usize) {
        let breaks = (self.scanner.line - line).min(RUN_BYTES.saturating_sub(item.bytes.len()));
        item.bytes.resize(item.bytes.len() + breaks, b'\n');
        item.bytes.extend((breaks > 0 && !self.scanner.starts_a_line).then_some(b' '));
    }

    fn enter_list(&mut self, before: &Item, within: Option<Open>) -> io::Result<()> {
        let environment = before.get(&["info"]).and_then(|it| member(it, &["environment_info"]));
        if let Some(policy) = environment.and_then(|it| member(it, &["policy"])) {
            self.system = serde_json::from_slice(policy).unwrap_or_default();
        }
        self.open.extend(within.is_none().then_some(Open::Wrapper));
        self.open.push(Open::NewList);
        self.scanner.take_byte(b'[').map(drop)
    }

    /// Reports a broken item, whose last value begins at `start`, and finds the next line of JSON.
    fn broken(&mut self, item: &Item, start: usize) -> io::Result<Option<Piece>> {
        let is_list = self.open.first().is_some_and(|it| *it != Open::Wrapper);
        let problem = match self.open.drain(..).len() {
            0 => "the JSON that starts here is broken or cut short; mend it or remove it",
            _ => "the JSON is broken or cut short here, so the rest of its list is not read",
        };
        let is_all_kept = start > 0 && item.bytes.len() <= RUN_BYTES;
        let taken = if is_all_kept { item.bytes.get(start..).unwrap_or_default() } else { &[] };
        self.scanner.recover(taken, if is_list { b"[" } else { b"[{" })?;
        Ok(Some(malformed(item.line, problem)))
    }
}

fn within_the_limit(item: Item) -> Piece {
    if item.bytes.len() > RUN_BYTES {
        Piece::Bad(TraceError::RunTooLarge)
    } else {
        Piece::Item(item)
    }
}

fn malformed(line: usize, message: &str) -> Piece {
    Piece::Bad(TraceError::Malformed { line, column: 1, message: message.to_owned() })
}
