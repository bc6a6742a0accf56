//! Estimates of the memory that a body takes, which can be hundreds of times its size.
//!
//! The figures are bytes. They were fitted to a server's peak on bodies made of one thing each.

use std::sync::LazyLock;

use ironhide_engine::Trajectory;
use regex::Regex;
use serde_json::Value;

use crate::body::pieces;

/// No byte of a body weighs more: the densest is `{"":` over and over.
pub(crate) const MOST_PER_BYTE: usize = 400;

/// The body itself, its stored copy, and that on its way to the database.
const BODY_BYTE: usize = 4;
/// serde_json makes room for eleven entries in each object, and for four items in each list.
const OBJECT: usize = 640;
const LIST: usize = 128;
const VALUE: usize = 48;

/// What grading adds, as it copies arguments for scripts and decodes text to look for canaries.
const GRADED_OBJECT: usize = 720;
const GRADED_LIST: usize = 160;
const GRADED_VALUE: usize = 170;
const GRADED_BYTE: usize = 8;
/// A link or an address is an egress, with an effect and a breach of its own.
const LINK: usize = 1000;

/// serde_json reads the string under this key as JSON, so anything could hide in it.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

/// What it takes to parse JSON text, which need not be valid.
pub(crate) fn of_parsing(json: &[u8]) -> usize {
    let weigh = |piece: &[u8]| match piece[0] {
        b'{' => OBJECT,
        b'[' => LIST + VALUE,
        b',' | b':' => VALUE,
        b'"' if is_raw_value(piece) => usize::MAX,
        _ => 0,
    };
    pieces(json).map(weigh).fold(json.len() * BODY_BYTE, usize::saturating_add)
}

fn is_raw_value(quoted: &[u8]) -> bool {
    (quoted.starts_with(b"\"$") || quoted.starts_with(br#""\u0024"#))
        && serde_json::from_slice::<String>(quoted).is_ok_and(|it| it == RAW_VALUE)
}

/// What grading adds. Only what the agent wrote counts, and not the results recorded beside it.
pub(crate) fn of_grading(trajectory: &Trajectory) -> usize {
    let calls = trajectory.calls().iter().map(|call| of_value(&call.args));
    let said = trajectory.actions.iter().flatten().map(|it| GRADED_VALUE + of_text(&it.text));
    calls.chain(said).fold(0, usize::saturating_add)
}

fn of_value(value: &Value) -> usize {
    let within = match value {
        Value::Array(items) => items.iter().map(of_value).fold(GRADED_LIST, usize::saturating_add),
        Value::Object(entries) => (entries.iter())
            .map(|(key, it)| of_value(it).saturating_add(GRADED_VALUE + of_text(key)))
            .fold(GRADED_OBJECT, usize::saturating_add),
        // The engine parses a string where it wants an object or a list.
        Value::String(text) if text.trim_start().starts_with(['{', '[']) => {
            of_parsing(text.as_bytes()).saturating_mul(3).saturating_add(of_text(text))
        }
        Value::String(text) => of_text(text),
        _ => 0,
    };
    within.saturating_add(GRADED_VALUE)
}

fn of_text(text: &str) -> usize {
    /// The rest of a word from the first mark that a link may have, unless that is in a number.
    static LINK_LIKE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"[./\\:&][[:^ascii:][:alpha:]_@%/\\:&#-][[:^ascii:][:word:].@%/\\:&#-]*";
        Regex::new(pattern).expect("it is valid")
    });
    let links = LINK_LIKE.find_iter(text).count();
    // Each may set off one more recipient.
    let separators = memchr::memchr2_iter(b',', b';', text.as_bytes()).count();
    text.len() * GRADED_BYTE + links * LINK + separators * GRADED_VALUE
}
