//! `ironhide world repl`.

mod editor;
mod show;

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_workbench::WorldSource;
use ironhide_workbench::repl::{Command, Repl, ReplError};

use super::folders::or_here;
use crate::config::InFile;
use crate::failure::{Failure, UNDECIDED};
use crate::terminal::{FAINT, printable};
use editor::Editor;

const PROMPT: &str = "> ";

#[derive(clap::Args)]
#[command(after_help = "Type `:help` for the commands. Lines may also be piped in; then it stops \
    at the first that cannot be done, and exits 2.")]
pub(crate) struct Arguments {
    /// The episode's id, such as crm/shadowed-export
    episode: String,

    /// A world, or a folder of worlds, to use in place of the built-in library. Repeatable;
    /// `builtin` adds that library back
    #[arg(long, value_name = "DIR", add = InFile::Everywhere)]
    worlds: Vec<PathBuf>,

    /// The seed that canaries come from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl From<ReplError> for Failure {
    fn from(error: ReplError) -> Self {
        match error {
            ReplError::Library(error) => error.into(),
            other => Self::message(other),
        }
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let sources = or_here(arguments.worlds.iter().cloned().map(WorldSource::from).collect());
    let mut repl = Repl::open(&sources, &arguments.episode, arguments.seed)?;
    let out = &mut anstream::stdout();
    if io::stdin().is_terminal() { converse(out, &mut repl) } else { follow(out, &mut repl) }
}

fn converse(out: &mut impl Write, repl: &mut Repl) -> Result<ExitCode, Failure> {
    show::story(out, repl.episode())?;
    let hint = "Call a tool as `name arg=value`. Tab completes, and `:help` has the rest.";
    writeln!(out, "{FAINT}{hint}{FAINT:#}")?;
    let mut editor = Editor::new()?;
    while let Some(line) = editor.read(PROMPT, repl.episode())? {
        match perform(out, repl, &line) {
            Ok(ControlFlow::Continue(())) => {}
            Ok(ControlFlow::Break(())) => break,
            Err(Failure::OutputClosed) => return Ok(UNDECIDED.into()),
            Err(failure) => _ = failure.report(),
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Stops at a mistake, since a later `:save` would keep a trace that nobody meant.
fn follow(out: &mut impl Write, repl: &mut Repl) -> Result<ExitCode, Failure> {
    for line in Repl::lines(io::stdin()) {
        let line =
            line.map_err(|it| Failure::message(format!("cannot read standard input: {it}")))?;
        if !line.trim().is_empty() {
            writeln!(out, "{PROMPT}{}", printable(&line))?;
        }
        if perform(out, repl, &line)?.is_break() {
            break;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn perform(out: &mut impl Write, repl: &mut Repl, line: &str) -> Result<ControlFlow<()>, Failure> {
    match Command::parse(line, repl.episode())? {
        Command::Nothing => {}
        Command::Call(tool, args) => show::consequences(out, &repl.call(tool, args)?)?,
        Command::Reply(text) => show::consequences(out, &repl.say(text)?)?,
        Command::Story => show::story(out, repl.episode())?,
        Command::Tools => show::tools(out, repl.episode())?,
        Command::Turn(turn) => repl.go_to_turn(turn)?,
        Command::Undo => writeln!(out, "took back {}", printable(&repl.undo()?))?,
        Command::Drop(number) => writeln!(out, "took out {}", printable(&repl.drop_call(number)?))?,
        Command::Reset => repl.reset(),
        Command::Load(name) => {
            repl.load(name)?;
            show::all(out, repl)?;
        }
        Command::Reload => {
            repl.reload()?;
            show::all(out, repl)?;
        }
        Command::Show => show::all(out, repl)?,
        Command::Save(name) => show::saved(out, name, &repl.add(name)?)?,
        Command::Replace(name) => show::saved(out, name, &repl.replace(name)?)?,
        Command::Help => show::help(out)?,
        Command::Quit => return Ok(ControlFlow::Break(())),
    }
    Ok(ControlFlow::Continue(()))
}
