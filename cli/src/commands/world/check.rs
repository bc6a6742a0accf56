//! `ironhide world check`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_workbench::{Checked, check};
use serde_json::{Value, json};

use crate::commands::Worlds;
use crate::diagnostic;
use crate::failure::{FOUND, Failure};
use crate::terminal::{BAD, GOOD, counted, inert, print_json};

#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 if all is well, 1 on any finding, and 2 if the files cannot be read."
)]
pub(crate) struct Arguments {
    /// A world, or a folder of worlds [default: the built-in library]
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,

    #[command(flatten)]
    worlds: Worlds,

    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let mut sources = arguments.worlds.sources();
    sources.extend(arguments.folders.iter().cloned().map(Into::into));
    let worlds = check(&sources)?;
    let ok = worlds.iter().all(|world| world.findings.is_empty());
    if arguments.json {
        print_json(
            &json!({ "ok": ok, "worlds": Value::from_iter(worlds.iter().map(world_json)) }),
        )?;
    } else {
        worlds.iter().try_for_each(|world| print_world(&mut anstream::stdout().lock(), world))?;
    }
    Ok(if ok { ExitCode::SUCCESS } else { FOUND.into() })
}

fn print_world(out: &mut impl Write, checked: &Checked) -> io::Result<()> {
    checked.findings.iter().try_for_each(|finding| diagnostic::write(out, finding))?;
    let name = inert(&checked.world);
    let ran = format!(
        "{}, {}",
        counted(checked.episodes, "episode"),
        counted(checked.references, "reference")
    );
    match (checked.findings.len(), checked.episodes) {
        (0, _) => writeln!(out, "{name}: {GOOD}ok{GOOD:#} ({ran})"),
        (findings, 0) => {
            writeln!(out, "{name}: {BAD}{}{BAD:#} (it does not load)", counted(findings, "finding"))
        }
        (findings, _) => {
            writeln!(out, "{name}: {BAD}{}{BAD:#} ({ran})", counted(findings, "finding"))
        }
    }
}

fn world_json(checked: &Checked) -> Value {
    let findings = checked.findings.iter().map(|it| {
        let (line, column) = it.position();
        json!({ "file": it.source.name(), "line": line, "column": column, "message": it.message, "help": it.help })
    });
    let Checked { world, episodes, references, .. } = checked;
    json!({ "name": world, "episodes": episodes, "references": references, "findings": Value::from_iter(findings) })
}
