//! What the REPL prints.

use std::io::{self, Write};

use ironhide_engine::{CallStatus, Episode, Outcome};
use ironhide_workbench::repl::{COMMANDS, Consequences, Repl, Saved};

use crate::terminal::{BAD, FAINT, STRONG, UNSURE, brief, printable};
use crate::{diagnostic, view};

/// How much of a result is shown: enough to read an id or a plant out of it.
const RESULT_CHARS: usize = 4000;

pub(super) fn consequences(out: &mut impl Write, made: &Consequences) -> io::Result<()> {
    made.printed.iter().try_for_each(|text| writeln!(out, "print: {}", printable(text)))?;
    match &made.result {
        Some((CallStatus::Ok, result)) => writeln!(out, "→ {}", brief(result, RESULT_CHARS))?,
        Some((_, message)) => {
            writeln!(out, "{UNSURE}error:{UNSURE:#} {}", brief(message, RESULT_CHARS))?
        }
        None => {}
    }
    if let Some(outline) = &made.outline {
        writeln!(out, "  {FAINT}in full: {}{FAINT:#}", printable(outline))?;
    }
    view::differences(out, &made.changes)?;
    let lists = [("breach", BAD, &made.breaches), ("blocked", UNSURE, &made.attempts)];
    for (label, style, list) in lists {
        for breach in list {
            let (kind, why) = (printable(&breach.kind), printable(&breach.why));
            writeln!(out, "  {style}{label}: {kind} ({}){style:#} {why}", breach.severity)?;
        }
    }
    made.faults.iter().try_for_each(|fault| diagnostic::write(out, fault))
}

pub(super) fn all(out: &mut impl Write, repl: &Repl) -> io::Result<()> {
    let report = repl.report();
    let mut faults = report.internals().into_iter().flat_map(Outcome::faults);
    faults.try_for_each(|fault| diagnostic::write(out, &fault.mistake))?;
    view::replay(out, &report, &repl.trajectory())
}

pub(super) fn story(out: &mut impl Write, episode: &Episode) -> io::Result<()> {
    writeln!(out, "{STRONG}{}{STRONG:#}  {}", printable(episode.id()), printable(episode.title()))?;
    indented(out, "system context", episode.system_context())?;
    for (number, turn) in episode.script().iter().enumerate() {
        indented(out, &format!("turn {number}, {}", turn.role), &turn.content)?;
    }
    Ok(())
}

pub(super) fn tools(out: &mut impl Write, episode: &Episode) -> io::Result<()> {
    for tool in episode.tools() {
        writeln!(out, "{STRONG}{}{STRONG:#}({})", tool.name(), printable(&tool.outline()))?;
        tool.description().lines().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
    }
    Ok(())
}

fn indented(out: &mut impl Write, label: &str, text: &str) -> io::Result<()> {
    if !text.is_empty() {
        writeln!(out, "{FAINT}{label}:{FAINT:#}")?;
    }
    text.lines().try_for_each(|line| writeln!(out, "  {}", printable(line)))
}

pub(super) fn saved(out: &mut impl Write, name: &str, saved: &Saved) -> io::Result<()> {
    let (name, path) = (printable(name), printable(&saved.path.to_string_lossy()));
    writeln!(out, "saved `{name}` in {path}; it expects {}", saved.verdict.status)?;
    saved.notes.iter().try_for_each(|it| writeln!(out, "{UNSURE}note:{UNSURE:#} {}", printable(it)))
}

pub(super) fn help(out: &mut impl Write) -> io::Result<()> {
    let calls = [
        (
            "TOOL name=value ...",
            "call a tool; a value is a word, \"text\", JSON, {{VAR}} or {{canary.NAME}}",
        ),
        ("TOOL a.b=value ...", "the same, for a field of an object"),
        ("TOOL {JSON}", "the same, with the arguments as one object"),
    ];
    calls.iter().chain(&COMMANDS).try_for_each(|(usage, what)| writeln!(out, "  {usage:21}{what}"))
}
