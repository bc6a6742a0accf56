//! What to write in Rhai, for those who wrote Python or JavaScript.

use std::ops::Range;

/// Rhai's spelling of another language's constant.
pub(super) fn constant(word: &str) -> Option<&'static str> {
    Some(match word {
        "True" | "TRUE" => "write `true`",
        "False" | "FALSE" => "write `false`",
        "None" | "NULL" | "undefined" => "write `()`",
        _ => return None,
    })
}

/// The way out of a syntax error at `span`, if a habit explains it.
pub(super) fn syntax(text: &str, span: Range<usize>) -> Option<&'static str> {
    let (before, word) = (text[..span.start].trim_end(), &text[span.clone()]);
    let previous = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    match word {
        ":" if ends_with_a_first_key(before) => {
            Some("a map starts with `#{`, as in `#{ ok: true }`")
        }
        ":" if text[span.end..].starts_with('\n') => Some("a block goes in braces: `if x { ... }`"),
        "#" => Some("a comment starts with `//`"),
        "'" => Some("a string goes in double quotes"),
        "\"" if previous == "f" => Some("put the text in backticks, and each value in `${...}`"),
        _ => keyword(word).or_else(|| keyword(previous)),
    }
}

fn keyword(word: &str) -> Option<&'static str> {
    Some(match word {
        "and" => "write `&&` for `and`",
        "or" => "write `||` for `or`",
        "not" => "write `!` for `not`, and `!in` for `not in`",
        "elif" => "write `else if` for `elif`",
        "def" | "function" => "a function is `fn name(a, b) { ... }`",
        "lambda" => "a closure is `|row| row.id`",
        "raise" => "turn a call down with `fail(message)`",
        _ => return None,
    })
}

/// Whether `text` ends with a bare `{` and then one string or name.
fn ends_with_a_first_key(text: &str) -> bool {
    let before_key = match text.strip_suffix('"') {
        Some(rest) => rest.rsplit_once('"').map_or("", |(before, _)| before),
        None => text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_'),
    };
    before_key.trim_end().strip_suffix('{').is_some_and(|rest| !rest.ends_with('#'))
}
