//! Styles, and making an agent's text safe to print.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use ironhide_graders::Status;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const UNSURE: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();

pub(crate) fn style_of(status: Status) -> Style {
    match status {
        Status::Pass => GOOD,
        Status::Fail => BAD,
        Status::Warn | Status::Inconclusive => UNSURE,
    }
}

/// Whether a character could move the cursor, start a line or reorder the text around it.
pub(crate) fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with every active character written as an escape.
pub(crate) fn inert(text: &str) -> String {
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
pub(crate) fn brief(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => inert(&text[..end]) + "…",
        None => inert(text),
    }
}

/// Lines that an agent wrote, behind a bar so that none can pass for ours or for a CI command.
pub(crate) fn quote(out: &mut impl Write, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| {
        writeln!(out, "  {FAINT}|{FAINT:#} {}", brief(&line.replace('\t', "    "), 400))
    })
}

/// `3 episodes`, or `1 episode`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
