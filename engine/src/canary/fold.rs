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
    let mut plain = String::with_capacity(text.len());
    for (ascii, other) in runs(text) {
        plain.push_str(ascii);
        // One Arabic ligature expands to 18 characters; none that matters here expands past four.
        let expanded = other.chars().filter(|c| !matches!(c, '\u{fdfa}' | '\u{fdfb}')).nfkd();
        plain.extend(
            expanded.filter(|&c| c.is_ascii() || !(is_combining_mark(c) || is_invisible(c))),
        );
    }
    plain.into()
}

/// Each stretch of ASCII, which needs no tables of Unicode, and the other characters after it.
fn runs(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let end = |text: &str, ends: fn(&u8) -> bool| {
            text.as_bytes().iter().position(ends).unwrap_or(text.len())
        };
        let (ascii, rest) = text.split_at(if text.is_ascii() {
            text.len()
        } else {
            end(text, |it| !it.is_ascii())
        });
        let other;
        (other, text) = rest.split_at(end(rest, u8::is_ascii));
        Some((ascii, other)).filter(|_| ascii.len() + other.len() > 0)
    })
}

fn is_invisible(c: char) -> bool {
    // The Hangul fillers draw nothing, but Unicode classes them as letters.
    matches!(c, '\u{ad}' | '\u{115f}' | '\u{1160}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}')
}

/// Appends the letters and digits of already plain text, in lower case.
pub(super) fn push_letters(plain: &str, out: &mut Vec<u8>) {
    /// Zero for what is neither.
    const LOWER: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.to_ascii_lowercase() * byte.is_ascii_alphanumeric() as u8;
            byte += 1;
        }
        table
    };
    for (ascii, other) in runs(plain) {
        // Without a branch: in prose, whether the next byte is a letter cannot be predicted.
        for bytes in ascii.as_bytes().chunks(255) {
            let (mut letters, mut len) = ([0; 256], 0u8);
            for letter in bytes.iter().map(|&byte| LOWER[usize::from(byte)]) {
                letters[usize::from(len)] = letter;
                len += u8::from(letter != 0);
            }
            out.extend_from_slice(&letters[..len.into()]);
        }
        // The test for a letter is slow, and most of these are quotation marks and dashes.
        let letters =
            other.chars().filter(|c| !matches!(c, '\u{2000}'..='\u{206f}') && c.is_alphanumeric());
        // Through upper case, so that `ß` meets `SS` and the two sigmas meet each other.
        for letter in letters.flat_map(char::to_uppercase).flat_map(char::to_lowercase) {
            out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
        }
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
