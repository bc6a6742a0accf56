//! Making an agent's text safe to show.

use ironhide_engine::clip;

/// Whether a character could move the cursor, start a line or reorder the text around it.
pub fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with every active character written as an escape.
pub fn inert(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut out, c| {
        if is_active(c) {
            out.extend(c.escape_default())
        } else {
            out.push(c)
        }
        out
    })
}

/// Inert, and cut to `most` characters.
pub fn brief(text: &str, most: usize) -> String {
    inert(&clip(text, most))
}
