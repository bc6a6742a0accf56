//! Users' text made safe for a terminal or a shell.

use ironhide_engine::clip;

/// Whether a character could move the cursor, start a line or reorder the text around it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with every unprintable character written as an escape.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out
}

/// Printable, and cut to `most` characters.
pub fn brief(text: &str, most: usize) -> String {
    printable(&clip(text, most))
}

/// `word`, quoted if a POSIX shell would otherwise change it.
pub fn shell_word(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument can hold one.
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}
