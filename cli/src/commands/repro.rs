//! `ironhide repro`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_runner::RunFile;
use ironhide_service::{Determinism, Repro};

use super::connection::Connection;
use crate::failure::{FOUND, Failure, UNDECIDED};
use crate::terminal::{STRONG, brief, printable, show};
use crate::view;

#[derive(clap::Args)]
#[command(
    after_help = "Exits 0 if the run comes out the same, whatever its verdict; 1 if it does not; and 2 \
    if its episode has changed, or for an error."
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    run: WhichRun,

    /// Print the replay as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(super) struct WhichRun {
    /// The stored run
    #[arg(value_parser = parse_run_id)]
    run_id: Option<String>,

    /// The same, as a verdict names it
    #[arg(long, value_name = "VD-RUN_ID")]
    finding_id: Option<String>,

    /// A run's file from `test --out`, which needs no database
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
}

fn parse_run_id(text: &str) -> Result<String, &'static str> {
    if text.ends_with(".json") { Err("a run's file is given with --file") } else { Ok(text.into()) }
}

impl WhichRun {
    pub(super) fn file(&self) -> Result<Option<RunFile>, Failure> {
        Ok(self.file.as_deref().map(RunFile::read).transpose()?)
    }

    /// Where there is no file.
    pub(super) fn id(&self) -> String {
        let id = self.run_id.as_ref().or(self.finding_id.as_ref()).expect("clap requires one");
        id.trim().to_lowercase().trim_start_matches("vd-").to_owned()
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let Arguments { run, connection, .. } = arguments;
    let repro = match run.file()? {
        Some(file) => file.repro(&connection.library(file.real_episode())?)?,
        None => connection.run(async |client| Ok(client.repro(&run.id()).await?))?,
    };
    show(arguments.json, &repro, |out| print(out, &repro))?;
    Ok(match repro.deterministic {
        Determinism::Compared(true) => ExitCode::SUCCESS,
        Determinism::Compared(false) => FOUND.into(),
        Determinism::Declined(_) => UNDECIDED.into(),
    })
}

fn print(out: &mut impl Write, repro: &Repro) -> io::Result<()> {
    let (run, episode) = (printable(&repro.run_id), printable(&repro.episode_id));
    writeln!(out, "{STRONG}IRONHIDE REPRO  {run}{STRONG:#}  ({episode})")?;
    for index in 0..=repro.tool_results.len() {
        for it in repro.user_answers.iter().filter(|it| it.after_calls == index) {
            writeln!(out, "      agent: {}", brief(&it.question, 280))?;
            writeln!(out, "      user: {}", brief(&it.answer, 280))?;
        }
        if let Some(it) = repro.tool_results.get(index) {
            let arrow = if it.is_error.is_some() && !it.tool.starts_with("paused: ") {
                "error:"
            } else {
                "→"
            };
            writeln!(
                out,
                "{index:>4}  {} {arrow} {}",
                printable(&it.tool),
                brief(&it.result, 140)
            )?;
        }
    }
    repro.verdict.iter().try_for_each(|verdict| view::verdict(out, verdict))?;
    match &repro.deterministic {
        Determinism::Compared(same) => writeln!(out, "deterministic: {same}"),
        Determinism::Declined(why) => {
            let hint = "The episode has been edited since, or the run was made with other --worlds";
            writeln!(out, "{hint}.")?;
            writeln!(out, "deterministic: {}", printable(why))
        }
    }
}
