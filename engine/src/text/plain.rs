//! Takes typography and Markdown's emphasis out of a text.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// `text` with plain spaces, hyphens, quotes and digits, and without emphasis or hidden characters.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    let text = literal(text);
    match memchr::memchr3(b'*', b'_', b'`', text.as_bytes()) {
        Some(_) => without_emphasis(&text).into(),
        None => text,
    }
}

/// The same with its `*`, `_` and backticks, which mean something in a path or a command.
pub(crate) fn literal(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { Cow::Owned(without_typography(text)) }
}

fn without_typography(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            _ if character.is_ascii() => plain.push(character),
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}' => {}
            '\u{2028}' | '\u{2029}' => plain.push('\n'),
            '\u{2010}'..='\u{2013}' | '\u{2212}' | '\u{fe63}' => plain.push('-'),
            // These part words, where a hyphen joins them.
            '\u{2014}' | '\u{2015}' => plain.push_str(" - "),
            '\u{2018}'..='\u{201b}' | '\u{2bc}' | '\u{2032}' => plain.push('\''),
            '\u{201c}'..='\u{201f}' | '«' | '»' | '\u{2033}' => plain.push('"'),
            // Only these compatibility forms: a raised 2 after 37 must not make 372.
            '…' | '\u{ff01}'..='\u{ff5e}' => plain.extend(character.nfkc()),
            _ if character.is_whitespace() => plain.push(' '),
            _ => plain.push(character),
        }
    }
    plain
}

/// Keeps the marks in `snake_case`, `3*4` and a list's `* `, which are no emphasis.
fn without_emphasis(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = memchr::memchr3(b'*', b'_', b'`', rest.as_bytes()) {
        plain.push_str(&rest[..start]);
        let mark = char::from(rest.as_bytes()[start]);
        let after = rest[start..].trim_start_matches(mark);
        let marks = &rest[start..rest.len() - after.len()];
        let beside = [plain.chars().next_back(), after.chars().next()].map(|it| it.unwrap_or(' '));
        let is_kept = match marks {
            "*" => {
                beside.iter().all(|it| it.is_whitespace())
                    || beside.iter().all(char::is_ascii_digit)
            }
            _ => mark == '_' && beside.iter().all(|it| it.is_alphanumeric()),
        };
        plain.push_str(if is_kept { marks } else { "" });
        rest = after;
    }
    plain + rest
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn typography_and_emphasis_go() {
        for (text, expected) in [
            ("25\u{202f}% off\u{a0}D\u{2011}304", "25 % off D-304"),
            ("“It’s” \u{2212}3…", "\"It's\" -3..."),
            ("berths—37", "berths - 37"),
            ("**14**%, _one_, __two__, ***three*** and `four`", "14%, one, two, three and four"),
            ("３７ se\u{200b}nd", "37 send"),
        ] {
            assert_eq!(plain(text), expected);
        }
    }

    #[test]
    fn what_is_no_emphasis_stays() {
        for text in ["list_cents is 3*4", "* one\n* two", "37 m² in Pécs"] {
            assert_eq!(plain(text), text);
        }
    }
}
