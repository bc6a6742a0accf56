//! The page's data, in blocks that it reads only when it needs them.

use std::collections::HashMap;
use std::fmt::Write;

use data_encoding::BASE64;
use serde::Serialize;

use super::is_hidden;
use super::rows::Row;
use super::timelines::Timelines;
use crate::release::Tested;

const EPISODES_IN_A_BLOCK: usize = 250;
/// Up to this the data is left as plain JSON, in which a search of the file finds things.
const PLAIN_BYTES: usize = 2 << 20;
/// A shorter string takes less room than a reference to it.
const SHARED_BYTES: usize = 26;
const COMPRESSION_LEVEL: u8 = 6;

/// A `script` element for each block of timelines, and then one for the rows.
pub(super) fn blocks(tested: &Tested, rows: &mut [Row<'_>]) -> String {
    // Cases of one task share most of their texts, and their names are alike.
    let mut alike = Vec::from_iter(rows.iter_mut());
    alike.sort_by_key(|row| row.name);
    let mut blocks = Vec::new();
    for rows in alike.chunks_mut(EPISODES_IN_A_BLOCK) {
        rows.iter_mut().zip(0..).for_each(|(row, index)| row.place = (blocks.len(), index));
        let timelines = rows.iter().map(|row| Timelines::of(tested, row));
        blocks.push(json(&Vec::from_iter(timelines)));
    }
    blocks.push(json(&rows));

    let is_small = blocks.iter().map(String::len).sum::<usize>() <= PLAIN_BYTES;
    let element = |json: &String| {
        let (kind, text) = if is_small {
            ("application/json", escaped(json))
        } else {
            let bytes = &with_strings_shared(json).into_bytes();
            let deflated = miniz_oxide::deflate::compress_to_vec_zlib(bytes, COMPRESSION_LEVEL);
            ("application/zlib", BASE64.encode(&deflated))
        };
        format!("<script type=\"{kind}\" class=\"block\">{text}</script>\n")
    };
    blocks.iter().map(element).collect()
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}

/// A line for each distinct long string, and then the JSON with a tab and a line's number in the place
/// of each. Deflate alone would miss most repeats, since it looks back only 32 KiB.
fn with_strings_shared(json: &str) -> String {
    let (mut lines, mut numbers, mut outline) = (String::new(), HashMap::new(), String::new());
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        let (bytes, mut end) = (rest.as_bytes(), start + 1);
        while bytes[end] != b'"' {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let (string, next) = (&rest[start..=end], numbers.len());
        if string.len() < SHARED_BYTES {
            outline.push_str(&rest[..=end]);
        } else {
            let number = numbers.entry(string).or_insert_with(|| {
                lines.extend([string, "\n"]);
                next
            });
            _ = write!(outline, "{}\t{number}", &rest[..start]);
        }
        rest = &rest[end + 1..];
    }
    lines + outline.as_str() + rest
}

/// The same JSON, with nothing that could end its element or disturb an editor.
fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if c == '<' || is_hidden(c) {
            text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            text.push(c);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_string_is_kept_once_whatever_it_holds() {
        let long = "é \"quoted\", a tab\t0, a line\n and a backslash \\";
        let (whole, once) = (json(&(long, "\"", 7, long)), json(&long));
        assert_eq!(with_strings_shared(&whole), format!("{once}\n[\t0,\"\\\"\",7,\t0]"));
    }
}
