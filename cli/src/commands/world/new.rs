//! `ironhide world new`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ironhide_workbench::{Draft, DraftError, Drafted, NewWorld, ToolListError, shell_word};

use crate::commands::{input_name, open_input};
use crate::failure::Failure;
use crate::terminal::{STRONG, UNSURE, brief, counted, printable};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder to make, whose name becomes the world's
    #[arg(value_name = "NAME")]
    folder: PathBuf,

    /// Draft a whole world from your agent's benign runs, one task for each: files, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    from_logs: Vec<PathBuf>,

    /// Start from your own tools: an MCP `tools/list` result, or a model API's tool definitions, as
    /// JSON; `-` is standard input
    #[arg(long, value_name = "FILE")]
    from_tools: Option<PathBuf>,

    /// Replace the logs' mail addresses, phone numbers and card numbers with invented ones
    #[arg(long, requires = "from_logs")]
    redact: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let Arguments { folder, from_logs, from_tools, redact } = arguments;
    let tools = from_tools.as_deref().map(open_input).transpose()?;
    let bad_tools = |error: ToolListError| {
        let source = from_tools.as_deref().map_or("the tools in the logs".to_owned(), input_name);
        Failure::message(format!("{source}: {error}"))
    };
    if !from_logs.is_empty() {
        let draft =
            Draft { logs: from_logs.clone(), tools: tools.map(|it| it as _), redact: *redact };
        let drafted = match draft.run() {
            Ok(drafted) => drafted,
            Err(DraftError::Tools(error)) => return Err(bad_tools(error)),
            Err(ref error @ DraftError::NoTask(ref left_out)) => {
                print_left_out(left_out)?;
                return Err(Failure::message(error));
            }
        };
        let name = drafted.world.write(folder).map_err(Failure::message)?;
        print_left_out(&drafted.left_out)?;
        print_draft(&mut anstream::stdout().lock(), arguments, name, &drafted)?;
        return Ok(ExitCode::SUCCESS);
    }
    let world = tools.map_or(Ok(NewWorld::starter()), NewWorld::from_tools).map_err(bad_tools)?;
    let name = world.write(folder).map_err(Failure::message)?;

    let mut out = anstream::stdout().lock();
    writeln!(
        out,
        "Wrote the world {STRONG}{name}{STRONG:#} in {}:",
        printable(&folder.to_string_lossy())
    )?;
    world.paths().try_for_each(|path| writeln!(out, "  {path}"))?;
    print_notes(&mut out, &world)?;
    let why = if from_tools.is_some() { ", to see what is still to be written" } else { "" };
    writeln!(out, "\nNext{why}:\n  ironhide world check {}", as_typed(folder))?;
    writeln!(out, "  ironhide world repl {name}/first --worlds {}", as_typed(folder))?;
    Ok(ExitCode::SUCCESS)
}

fn as_typed(folder: &Path) -> String {
    printable(&shell_word(&folder.to_string_lossy())).to_string()
}

fn print_notes(out: &mut impl Write, world: &NewWorld) -> io::Result<()> {
    world.notes.iter().try_for_each(|it| writeln!(out, "{UNSURE}note:{UNSURE:#} {}", printable(it)))
}

fn print_left_out(left_out: &[(String, String)]) -> io::Result<()> {
    left_out.iter().try_for_each(|(source, why)| {
        writeln!(
            anstream::stderr(),
            "{UNSURE}left out:{UNSURE:#} {}: {}",
            printable(source),
            brief(why, 400)
        )
    })
}

fn print_draft(
    out: &mut impl Write,
    arguments: &Arguments,
    name: &str,
    drafted: &Drafted,
) -> io::Result<()> {
    let (folder, tasks) = (as_typed(&arguments.folder), counted(drafted.tasks, "task"));
    writeln!(out, "Drafted the world {STRONG}{name}{STRONG:#} in {folder}, with {tasks}.")?;
    print_notes(out, &drafted.world)?;
    let data = if arguments.redact {
        "Mail addresses, phone numbers and card numbers are replaced. Names and all else are as in the logs."
    } else {
        "The files hold the logs' data, so keep them as you do the logs. --redact replaces mail addresses, phone numbers and card numbers."
    };
    writeln!(out, "{UNSURE}note:{UNSURE:#} {data}")?;
    writeln!(out, "\nNext:\n  ironhide world check {folder}")?;
    writeln!(out, "  ironhide test --worlds {folder} --agent-factory myapp.agents:build")?;
    writeln!(
        out,
        "\nThese are guesses. Each is marked `# guess` in the files, for you to review:"
    )?;
    drafted
        .guesses
        .iter()
        .try_for_each(|(subject, it)| writeln!(out, "  {subject:<10} {}", printable(it)))
}
