//! Finds where JSON values begin and end, without parsing them.
//!
//! serde can only push a list's items at a callback, and cannot go on after a broken line.

use std::io::{self, Read};

use crate::io::{BYTE_ORDER_MARK, without_bom};

/// What one read asks for.
const BUFFER_BYTES: usize = 64 * 1024;

/// How far into a value the bytes so far have led.
#[derive(Default)]
struct Cursor {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The last byte that was not white space, or 0.
    last: u8,
}

impl Cursor {
    /// Where in these bytes the value ends, and whether it is whole. None if it goes on.
    fn feed(&mut self, bytes: &[u8]) -> Option<(usize, bool)> {
        let mut at = 0;
        loop {
            while self.in_string {
                if self.is_escaped {
                    at += usize::from(*bytes.get(at)? != b'\n');
                    self.is_escaped = false;
                }
                at += memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..])? + 1;
                match bytes[at - 1] {
                    b'\\' => self.is_escaped = true,
                    b'\n' => return Some((at - 1, false)),
                    _ if self.depth == 0 => return Some((at, true)),
                    _ => self.in_string = false,
                }
            }
            at += bytes[at..].iter().take_while(|it| self.depth > 0 && **it <= b' ').count();
            let byte = *bytes.get(at)?;
            match byte {
                b'"' => self.in_string = true,
                b'{' | b'[' if b"\0[,:".contains(&self.last) => self.depth += 1,
                b'{' | b'[' => return Some((at, false)),
                b'}' | b']' if self.depth == 1 => return Some((at + 1, true)),
                b'}' | b']' | b',' | ..=b' ' if self.depth == 0 => {
                    return Some((at, self.last != 0));
                }
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            (self.last, at) = (byte, at + 1);
        }
    }
}

/// The items of a list, or the keys and values of an object in turn.
pub(super) fn parts(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = if let [b'[' | b'{', rest @ ..] = value { rest } else { &[] };
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|it| *it > b' ' && !b",:".contains(it))?..];
        let (end, _) = Cursor::default().feed(rest).filter(|it| it.1)?;
        rest.split_off(..end)
    })
}

pub(crate) struct Scanner<R> {
    input: R,
    buffer: Vec<u8>,
    at: usize,
    /// Of the next byte, from 1.
    pub line: usize,
    /// How many bytes have been passed.
    pub consumed: u64,
    pub starts_a_line: bool,
}

impl<R: Read> Scanner<R> {
    pub(crate) fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), at: 0, line: 1, consumed: 0, starts_a_line: true }
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// False at the end of the input.
    fn read_more(&mut self) -> io::Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let kept = self.buffer.len();
        self.buffer.resize(kept + BUFFER_BYTES, 0);
        let read = loop {
            match self.input.read(&mut self.buffer[kept..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => break read,
            }
        };
        self.buffer.truncate(kept + read.as_ref().unwrap_or(&0));
        Ok(read? > 0)
    }

    fn pass(&mut self, bytes: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.rest()[..bytes]).count();
        self.starts_a_line =
            self.rest()[..bytes].last().map_or(self.starts_a_line, |it| *it == b'\n');
        self.at += bytes;
        self.consumed += bytes as u64;
    }

    /// Passes white space, and gives the byte after it.
    pub(crate) fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            self.pass(self.rest().len() - self.rest().trim_ascii_start().len());
            // Files that were joined with `cat` have a byte-order mark at each seam.
            if self.rest().starts_with(BYTE_ORDER_MARK.as_bytes()) {
                self.pass(BYTE_ORDER_MARK.len());
            } else if !BYTE_ORDER_MARK.as_bytes().starts_with(self.rest()) || !self.read_more()? {
                return Ok(self.rest().first().copied());
            }
        }
    }

    /// Passes this byte, if it is the next.
    pub(crate) fn take_byte(&mut self, byte: u8) -> io::Result<bool> {
        let is_next = self.peek()? == Some(byte);
        self.pass(usize::from(is_next));
        Ok(is_next)
    }

    /// Whether a list of objects, or an empty one, comes next. Passes nothing.
    pub(crate) fn is_at_a_list(&mut self) -> io::Result<bool> {
        loop {
            let mut ahead = without_bom(self.rest()).iter().filter(|it| !it.is_ascii_whitespace());
            let (first, second) = (ahead.next().copied(), ahead.next().copied());
            let is_known = second.is_some() || first.is_some_and(|it| it != b'[');
            if is_known || self.rest().len() > BUFFER_BYTES || !self.read_more()? {
                return Ok(first == Some(b'[') && matches!(second, Some(b'{' | b']')));
            }
        }
    }

    /// Whether a list's next item has arrived, so that to take it would not wait for a pipe.
    pub(crate) fn has_an_item(&self) -> bool {
        let item = self.rest().trim_ascii_start().strip_prefix(b",");
        item.is_some_and(|it| Cursor::default().feed(it.trim_ascii_start()).is_some())
    }

    /// Appends the next value, but lets `kept` grow only to just past `most` bytes. False if the
    /// value is broken or cut short.
    pub(crate) fn value(&mut self, kept: &mut Vec<u8>, most: usize) -> io::Result<bool> {
        self.peek()?;
        let mut cursor = Cursor::default();
        loop {
            let end = cursor.feed(self.rest());
            let bytes = end.map_or(self.rest().len(), |it| it.0);
            kept.extend_from_slice(
                &self.rest()[..bytes.min((most + 1).saturating_sub(kept.len()))],
            );
            self.pass(bytes);
            match end {
                Some((_, is_whole)) => return Ok(is_whole),
                None if !self.read_more()? => return Ok(false),
                None => {}
            }
        }
    }

    /// Goes on to the next line that starts with one of these bytes. `taken` is what has been kept
    /// of a broken value, which may have swallowed such a line.
    pub(crate) fn recover(&mut self, taken: &[u8], starts: &[u8]) -> io::Result<()> {
        let is_start = |it: Option<&u8>| it.is_some_and(|it| starts.contains(it));
        let swallowed = memchr::memchr(b'\n', taken).map_or(&[][..], |at| &taken[at..]);
        if is_start(swallowed.get(1)) || swallowed.len() == 1 {
            self.line -= memchr::memchr_iter(b'\n', swallowed).count();
            self.consumed -= swallowed.len() as u64;
            self.buffer.splice(self.at..self.at, swallowed.iter().copied());
        } else if self.starts_a_line && is_start(self.rest().first()) {
            return Ok(());
        }
        loop {
            self.pass(memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len()));
            if self.rest().len() < 2 && self.read_more()? {
                continue;
            }
            self.pass(self.rest().len().min(1));
            if self.rest().is_empty() || is_start(self.rest().first()) {
                return Ok(());
            }
        }
    }
}

/// What has not been passed, for a reader that counts its own lines.
impl<R: Read> Read for Scanner<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.rest().is_empty() {
            return self.input.read(into);
        }
        let read = self.rest().read(into)?;
        self.at += read;
        Ok(read)
    }
}
