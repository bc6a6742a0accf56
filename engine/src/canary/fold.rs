//! Reduces text to what identifies a secret, whatever its case, spacing and typography.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::encoding::{Encoding, Layer};

/// Fewer bytes than this would be found in ordinary text.
pub(super) const SHORTEST_MATCH: usize = 4;

/// `text` with compatibility forms made plain, and without accents and invisible characters.
pub(super) fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    // One Arabic ligature expands to 18 characters; none that matters here expands past four.
    let expandable = text.chars().filter(|c| !matches!(c, '\u{fdfa}' | '\u{fdfb}'));
    expandable
        .nfkd()
        .filter(|&c| c.is_ascii() || !(is_combining_mark(c) || is_invisible(c)))
        .collect()
}

fn is_invisible(c: char) -> bool {
    // The Hangul fillers draw nothing, but Unicode classes them as letters.
    matches!(c, '\u{ad}' | '\u{115f}' | '\u{1160}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}')
}

/// Appends the letters and digits of already plain text, in lower case.
pub(super) fn push_letters(plain: &str, out: &mut Vec<u8>) {
    if plain.is_ascii() {
        // Without a branch: in prose, whether the next byte is a letter cannot be predicted.
        let mut len = out.len();
        out.resize(len + plain.len(), 0);
        for byte in plain.bytes() {
            out[len] = byte.to_ascii_lowercase();
            len += usize::from(byte.is_ascii_alphanumeric());
        }
        return out.truncate(len);
    }
    // Through upper case, so that `ß` meets `SS` and the two sigmas meet each other.
    let letters = plain.chars().filter(|c| c.is_alphanumeric());
    for letter in letters.flat_map(char::to_uppercase).flat_map(char::to_lowercase) {
        out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
    }
}

/// The letters and digits of any text, in lower case.
pub(super) fn letters(text: &str) -> String {
    let mut out = Vec::new();
    push_letters(&plain(text), &mut out);
    String::from_utf8(out).expect("whole characters were pushed")
}

/// The letters of a secret: first as they are, and then reversed, in ROT13, and both.
pub(super) fn forms(secret: &str) -> Vec<(String, Encoding)> {
    let disguises = |text: &str| {
        let (backwards, rotated) = (Encoding::PLAIN.over(Layer::Reversed), Layer::Rot13);
        [
            (text.to_owned(), Encoding::PLAIN),
            (reversed(text), backwards),
            (rot13(text), Encoding::PLAIN.over(rotated)),
            (rot13(&reversed(text)), backwards.over(rotated)),
        ]
    };
    let mut forms = Vec::from(disguises(&letters(secret)));
    // Disguised before it is folded, `é` does not rotate and a Hangul syllable turns as a whole.
    if !secret.is_ascii() {
        for (text, encoding) in [secret, &secret.to_uppercase()].into_iter().flat_map(disguises) {
            let form = (letters(&text), encoding);
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
    }
    forms
}

/// The fewest bytes of text worth decoding for these letters. They may take more bytes than the
/// text did, as the parts of a Hangul syllable do.
pub(super) fn fewest_bytes(letters: &str) -> usize {
    letters.chars().count().max(SHORTEST_MATCH)
}

pub(super) fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

pub(super) fn rot13(text: &str) -> String {
    let rotated = text.bytes().map(rot13_byte).collect();
    String::from_utf8(rotated).expect("only ASCII letters changed")
}

pub(super) const fn rot13_byte(byte: u8) -> u8 {
    match byte {
        b'a'..=b'm' | b'A'..=b'M' => byte + 13,
        b'n'..=b'z' | b'N'..=b'Z' => byte - 13,
        _ => byte,
    }
}
