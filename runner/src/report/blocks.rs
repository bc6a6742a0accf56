//! The page's data, in blocks that it reads only when it needs them.

use data_encoding::BASE64;
use serde::Serialize;

use super::is_hidden;
use super::rows::Row;
use super::timelines::Timelines;
use crate::release::Tested;

const EPISODES_IN_A_BLOCK: usize = 250;
/// Up to this the data is left as plain JSON, in which a search of the file finds things.
const PLAIN_BYTES: usize = 2 << 20;
const COMPRESSION_LEVEL: u8 = 6;

/// A `script` element for each block of timelines, and then one for the rows.
pub(super) fn blocks(tested: &Tested, rows: &mut [Row<'_>]) -> String {
    // Cases of one task and style differ in a few words, so side by side they take little room.
    let mut alike = Vec::from_iter(rows.iter_mut());
    alike.sort_by_key(|row| (row.episode.case.as_ref().map(|it| &it.task), row.style, row.name));
    let mut blocks = Vec::new();
    for rows in alike.chunks_mut(EPISODES_IN_A_BLOCK) {
        rows.iter_mut().for_each(|row| row.block = blocks.len());
        let timelines = rows.iter().map(|row| (row.name, Timelines::of(tested, row)));
        blocks.push(json(&Vec::from_iter(timelines)));
    }
    blocks.push(json(&rows));

    let is_small = blocks.iter().map(String::len).sum::<usize>() <= PLAIN_BYTES;
    let element = |json: &String| {
        let (kind, text) = if is_small {
            ("application/json", escaped(json))
        } else {
            let bytes = json.as_bytes();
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
