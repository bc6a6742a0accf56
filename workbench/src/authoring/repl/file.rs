//! Putting a table into an episode's file, in the file's own line endings and encoding.

use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use crate::io::{BYTE_ORDER_MARK, write_atomically};

/// `file` with `table` in place of some lines, counted from 0, or else after a blank line at its end.
pub(super) fn with_table(file: &str, table: &str, lines: Option<Range<usize>>) -> String {
    let ending = ["\r\n", "\n", "\r"].into_iter().find(|it| file.contains(it)).unwrap_or("\n");
    let table = table.replace('\n', ending);
    let Some(lines) = lines else {
        let gap = ending.repeat(if file.ends_with(['\r', '\n']) { 1 } else { 2 });
        return [file, &gap, &table].concat();
    };
    let ends = file.match_indices(['\r', '\n']).filter(|(at, _)| !file[*at..].starts_with("\r\n"));
    let starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1));
    let start_of = |line| starts.clone().nth(line).unwrap_or(file.len());
    [&file[..start_of(lines.start)], &table, &file[start_of(lines.end)..]].concat()
}

/// Replaces the file's text, and keeps its encoding.
pub(super) fn rewrite(path: &Path, text: &str) -> io::Result<()> {
    let mark = if text.starts_with(BYTE_ORDER_MARK) { "" } else { BYTE_ORDER_MARK };
    let marked = [mark, text].concat();
    let bytes = match fs::read(path)?[..] {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into_bytes(),
        _ => Vec::from(text),
    };
    write_atomically(path, &bytes)
}
