//! Text as editors and shells save it: with a byte-order mark or without, in UTF-8 or UTF-16.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::LazyLock;

use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::{Captures, Regex};

/// What some editors and shells write before their text.
pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// UTF-8 without the byte-order mark that it may start with.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(bytes)
}

/// JSON with U+FFFD in place of each half of a surrogate pair that stands alone. Python and
/// JavaScript write those where a text is cut inside an emoji, and no Rust string can hold one.
pub fn well_formed(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}";
        let half = r"u[dD][89a-fA-F][[:xdigit:]]{2}";
        Regex::new(&format!(r"\\(?:\\|{pair}|({half}))")).expect("it is valid")
    });
    if !json.contains(r"\ud") && !json.contains(r"\uD") {
        return json.into();
    }
    ESCAPE.replace_all(json, |it: &Captures<'_>| it.get(1).map_or(&it[0], |_| r"\ufffd").to_owned())
}

/// A reader that gives UTF-8 without a byte-order mark. Bytes that are not UTF-8 pass through.
pub(crate) fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// A text file of at most `most` bytes.
pub fn read_text(path: &std::path::Path, most: usize) -> io::Result<String> {
    read_within(std::fs::File::open(path)?, most)
}

/// All of `input` as text, of at most `most` bytes.
pub(crate) fn read_within(input: impl Read, most: usize) -> io::Result<String> {
    let bytes = read_bytes(input, most)?;
    if bytes.len() > most {
        return Err(io::Error::other(format!("it is past the limit of {} MiB", most >> 20)));
    }
    utf8(bytes, 1)
}

/// All of `input`, decoded, and cut just after `most` bytes if it is longer.
pub(crate) fn read_bytes(input: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    decoded(input).take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of bytes that begin at this line of their file.
pub(crate) fn utf8(bytes: Vec<u8>, first_line: usize) -> io::Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = memchr::memchr_iter(b'\n', valid).count() + first_line;
        let problem = format!("line {line} is not UTF-8; save the file as UTF-8");
        io::Error::new(io::ErrorKind::InvalidData, problem)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_lone_surrogate_is_replaced() {
        let mended = super::well_formed(r#""\ud83d a \uDE00 \ud83d\ud83d\ude00 \\ud83d""#);
        assert_eq!(serde_json::from_str::<String>(&mended).unwrap(), "� a � �😀 \\ud83d");
    }
}
