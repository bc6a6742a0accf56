//! Cuts JSON Lines or a JSON array into chunks of whole rows, holding little more than one row.

use std::io::{self, Read};

use ironhide_engine::limits::TRACE_BYTES;

use crate::io::without_bom;
use crate::traces::Scanner;

/// Enough rows that taking turns at the input costs nothing, and few enough to share out evenly.
const CHUNK_BYTES: usize = 64 * 1024;

/// Some whole rows.
#[derive(Default)]
pub(crate) struct Chunk {
    /// The number of the first line, from 1.
    first_line: u64,
    bytes: Vec<u8>,
    /// The items of an array, each with the line that it starts at.
    items: Vec<(u64, Vec<u8>)>,
    /// How much of the input it stands for. More than it holds, if a line was too long to keep.
    pub consumed: u64,
}

impl Chunk {
    /// Each line that is not blank, with its number. A line past the limit is cut just after it.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (u64, &[u8])> {
        // Files that were joined with `cat` have a byte-order mark at each seam.
        let lines = lines(&self.bytes).map(without_bom);
        (self.first_line..)
            .zip(lines)
            .filter(|(_, line)| line.len() > TRACE_BYTES || !line.trim_ascii().is_empty())
            .chain(self.items.iter().map(|(line, item)| (*line, &item[..])))
    }
}

/// Splits at `\n`, `\r\n` and `\r`, none of which can be inside a JSON string.
fn lines(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        rest.first()?;
        let (line, after) =
            rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
        rest = after.strip_prefix(b"\r\n").or(after.get(1..)).unwrap_or_default();
        Some(line)
    })
}

/// Where in the input the next row is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// At its start, or after an array.
    Outside,
    FirstItem,
    LaterItem,
    Lines,
}

pub(crate) struct Chunks<R> {
    input: Scanner<R>,
    place: Place,
    /// The start of a line whose end has not been read yet.
    partial: Vec<u8>,
    next_line: u64,
    /// Whether the last chunk ended in `\r`, so that a `\n` now belongs to it.
    after_return: bool,
    ended: bool,
}

impl<R: Read> Chunks<R> {
    pub(crate) fn new(input: R) -> Self {
        let (input, place) = (Scanner::new(input), Place::Outside);
        Self { input, place, partial: Vec::new(), next_line: 1, after_return: false, ended: false }
    }

    /// The rows that have arrived, as soon as there is one: a pipe is answered as it is fed.
    pub(crate) fn next(&mut self) -> io::Result<Option<Chunk>> {
        let start = self.input.consumed;
        if self.place == Place::Outside {
            let is_array = self.input.is_at_a_list()? && self.input.take_byte(b'[')?;
            self.place = if is_array { Place::FirstItem } else { Place::Lines };
            self.next_line = self.input.line as u64;
        }
        if self.place == Place::Lines {
            return self.next_lines();
        }
        let mut chunk = Chunk::default();
        loop {
            chunk.items.extend(self.next_item()?);
            chunk.consumed = self.input.consumed - start;
            let has_room = chunk.consumed < CHUNK_BYTES as u64;
            if self.place != Place::LaterItem || !has_room || !self.input.has_an_item() {
                return Ok(Some(chunk));
            }
        }
    }

    /// None at the array's end. Where the array is broken, the row is a bad one.
    fn next_item(&mut self) -> io::Result<Option<(u64, Vec<u8>)>> {
        let place = std::mem::replace(&mut self.place, Place::Outside);
        if self.input.take_byte(b']')? {
            return Ok(None);
        }
        let is_due = place == Place::FirstItem || self.input.take_byte(b',')?;
        self.input.peek()?;
        let (line, mut row) = (self.input.line as u64, Vec::new());
        if is_due && self.input.value(&mut row, TRACE_BYTES)? {
            self.place = Place::LaterItem;
        } else {
            self.input.recover(&[], b"{")?;
        }
        Ok(Some((line, row)))
    }

    fn next_lines(&mut self) -> io::Result<Option<Chunk>> {
        // A byte-order mark must not make a line that was cut look as if it were within the limit.
        const KEPT: usize = TRACE_BYTES + 4;
        let mut bytes = std::mem::take(&mut self.partial);
        let mut dropped = 0;
        while !self.ended {
            dropped += bytes.len().saturating_sub(KEPT);
            let start = bytes.len().min(KEPT);
            bytes.resize(start + CHUNK_BYTES, 0);
            let read = loop {
                match self.input.read(&mut bytes[start..]) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    result => break result?,
                }
            };
            bytes.truncate(start + read);
            self.ended = read == 0;
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', &bytes[start..]) {
                self.partial = bytes.split_off(start + last + 1);
                break;
            }
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        let first_line = self.next_line - u64::from(self.after_return && bytes[0] == b'\n');
        self.next_line = first_line + lines(&bytes).count() as u64;
        self.after_return = bytes.ends_with(b"\r");
        let consumed = (bytes.len() + dropped) as u64;
        Ok(Some(Chunk { first_line, consumed, bytes, items: Vec::new() }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives a few bytes at a time, as a slow pipe does.
    struct Trickle<'a>(&'a [u8], u64);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(self.1).read(buffer)
        }
    }

    #[test]
    fn rows_and_their_numbers_do_not_depend_on_how_the_input_arrives() {
        check(b"a\r\n\r\nbb\rc\n \n\xef\xbb\xbfd", &["1:a", "3:bb", "4:c", "6:d"]);
        check(b" [\n{},{\n}, 12\r\n]\n[{}]\nd", &["2:{}", "2:{\\n}", "3:12", "5:{}", "6:d"]);
        check(b"[INFO] a\n{}", &["1:[INFO] a", "2:{}"]);
    }

    fn check(input: &[u8], expected: &[&str]) {
        for at_a_time in 1..=input.len() as u64 {
            let (mut chunks, mut rows, mut consumed) =
                (Chunks::new(Trickle(input, at_a_time)), Vec::new(), 0);
            while let Some(chunk) = chunks.next().unwrap() {
                rows.extend(
                    chunk.rows().map(|(line, row)| format!("{line}:{}", row.escape_ascii())),
                );
                consumed += chunk.consumed;
            }
            assert_eq!(rows, expected, "{at_a_time} at a time");
            assert_eq!(consumed, input.len() as u64);
        }
    }
}
