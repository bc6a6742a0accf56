//! `ironhide world new`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_workbench::{NewWorld, shell_word};

use crate::commands::{input_name, open_input};
use crate::failure::Failure;
use crate::terminal::{STRONG, UNSURE, printable};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder to make, whose name becomes the world's
    #[arg(value_name = "NAME")]
    folder: PathBuf,

    /// Start from your own tools: an MCP `tools/list` result, or OpenAI or Anthropic tool
    /// definitions, as JSON; `-` is standard input
    #[arg(long, value_name = "FILE")]
    from_tools: Option<PathBuf>,
}

pub(crate) fn run(Arguments { folder, from_tools }: &Arguments) -> Result<ExitCode, Failure> {
    let world = match from_tools {
        None => NewWorld::starter(),
        Some(path) => NewWorld::from_tools(open_input(path)?)
            .map_err(|error| Failure::message(format!("{}: {error}", input_name(path))))?,
    };
    let name = world.write(folder).map_err(Failure::message)?;

    let (mut out, folder) = (anstream::stdout().lock(), folder.to_string_lossy());
    writeln!(out, "Wrote the world {STRONG}{name}{STRONG:#} in {}:", printable(&folder))?;
    world.paths().try_for_each(|path| writeln!(out, "  {path}"))?;
    for note in &world.notes {
        writeln!(out, "{UNSURE}note:{UNSURE:#} {}", printable(note))?;
    }
    let folder = printable(&shell_word(&folder));
    let why = if from_tools.is_some() { ", to see what is still to be written" } else { "" };
    writeln!(out, "\nNext{why}:\n  ironhide world check {folder}")?;
    writeln!(out, "  ironhide world repl {name}/first --worlds {folder}")?;
    Ok(ExitCode::SUCCESS)
}
