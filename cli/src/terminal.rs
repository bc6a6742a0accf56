//! Styles, and printing.

use std::io::{self, Write};

use anstream::Stdout;
use anstyle::{AnsiColor, Style};
use ironhide_graders::Status;
pub(crate) use ironhide_workbench::{brief, is_unprintable, printable};
use serde::Serialize;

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

/// A name and its value, in two columns. The value may be anyone's text.
pub(crate) fn field(out: &mut impl Write, name: &str, value: &str) -> io::Result<()> {
    writeln!(out, "{name:<16}{}", printable(value))
}

/// Prints `value` if `--json` was given, and otherwise what `in_words` writes.
pub(crate) fn show(
    json: bool,
    value: &impl Serialize,
    in_words: impl FnOnce(&mut Stdout) -> io::Result<()>,
) -> io::Result<()> {
    if json { print_json(value) } else { in_words(&mut anstream::stdout()) }
}

pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
