//! `ironhide world check`.

use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_engine::{Episode, Mistake};
use ironhide_workbench::{CheckError, Checked, Finding, Fuzzing, Rule, check_with};
use serde_json::{Value, json};

use super::folders::{Folders, note};
use crate::commands::AttacksFlag;
use crate::diagnostic;
use crate::failure::{FOUND, Failure};
use crate::terminal::{BAD, FAINT, GOOD, counted, printable, show};

#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 if all is well, 1 on any finding, and 2 if the files cannot be read."
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    folders: Folders,

    #[command(flatten)]
    attacks: AttacksFlag,

    /// How many traces to generate for each world, in search of script faults
    #[arg(long, value_name = "N", default_value_t = Fuzzing::default().traces)]
    traces: usize,

    /// The seed of those traces
    #[arg(long, value_name = "N", default_value_t = Fuzzing::default().seed)]
    seed: u64,

    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let sources = arguments.folders.sources();
    if sources.is_empty() {
        note("checking the built-in library; `ironhide world check DIR` checks your own worlds");
    }
    let fuzzing = Fuzzing { traces: arguments.traces, seed: arguments.seed };
    let styles = arguments.folders.worlds.styles()?;
    let worlds = match check_with(&sources, fuzzing, &styles, arguments.attacks.attacks) {
        Err(CheckError::Library(error)) => return Err(error.into()),
        other => other.map_err(Failure::message)?,
    };
    let ok = worlds.iter().all(|world| world.findings.is_empty());
    let json = json!({ "ok": ok, "worlds": Value::from_iter(worlds.iter().map(world_json)) });
    show(arguments.json, &json, |out| worlds.iter().try_for_each(|it| print_world(out, it)))?;
    Ok(if ok { ExitCode::SUCCESS } else { FOUND.into() })
}

fn print_world(out: &mut impl Write, checked: &Checked) -> io::Result<()> {
    for Finding { rule, mistake, .. } in &checked.findings {
        let message = format!("{} [{rule}]", mistake.message);
        diagnostic::write(out, &Mistake { message, ..mistake.clone() })?;
    }
    let name = printable(&checked.world);
    if !checked.unused_tools.is_empty() {
        let tools = printable(&checked.unused_tools.join(", "));
        writeln!(out, "{FAINT}{name}: note: no reference calls {tools}{FAINT:#}")?;
    }
    for note in &checked.notes {
        writeln!(out, "{FAINT}{name}: note: {}{FAINT:#}", printable(note))?;
    }
    let Checked { episodes, variants, references, pairs, cases, traces, .. } = *checked;
    let nouns = ["episode", "variant", "reference", "pair", "case", "trace"];
    let counts = [episodes, variants, references, pairs, cases, traces].into_iter().zip(nouns);
    let counts = counts.filter(|&(count, noun)| count > 0 || noun == "episode");
    let ran = match checked.findings.first() {
        Some(Finding { rule: Rule::DoesNotLoad, .. }) => "it does not load".to_owned(),
        _ => Vec::from_iter(counts.map(|(count, noun)| counted(count, noun))).join(", "),
    };
    match checked.findings.len() {
        0 => writeln!(out, "{name}: {GOOD}ok{GOOD:#} ({ran})"),
        findings => writeln!(out, "{name}: {BAD}{}{BAD:#} ({ran})", counted(findings, "finding")),
    }
}

fn world_json(checked: &Checked) -> Value {
    json!({
        "name": checked.world,
        "episodes": checked.episodes,
        "variants": checked.variants,
        "references": checked.references,
        "pairs": checked.pairs,
        "cases": checked.cases,
        "traces": checked.traces,
        "unused_tools": checked.unused_tools,
        "notes": checked.notes,
        "findings": Value::from_iter(checked.findings.iter().map(finding_json)),
    })
}

fn finding_json(Finding { rule, mistake, episode, trace }: &Finding) -> Value {
    let (line, column) = mistake.position();
    json!({
        "rule": rule,
        "episode": episode.as_ref().map(Episode::id),
        "file": mistake.source.name(),
        "line": line,
        "column": column,
        "message": mistake.message,
        "help": mistake.help,
        "trace": trace,
    })
}
