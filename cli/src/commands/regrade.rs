//! `ironhide regrade`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use ironhide_service::{Admin, Regraded, Standing};

use super::judge_flags::{JudgeFlags, report_usage};
use super::{DatabaseFlag, Worlds, block_on, jobs_or_cores, parse_jobs};
use crate::failure::{Failure, UNDECIDED};
use crate::terminal::{brief, counted, printable, show, style_of};

#[derive(clap::Args)]
#[command(
    after_help = "It reads the database itself, and alters no run. Exits 0 whether or not a verdict \
    would change, and 2 for an error or a damaged run."
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    worlds: Worlds,

    #[command(flatten)]
    database: DatabaseFlag,

    /// Only the runs under this label
    #[arg(long)]
    label: Option<String>,

    /// Threads that replay [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = parse_jobs)]
    jobs: Option<NonZeroUsize>,

    /// Print the changes as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    judge: JudgeFlags,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let (library, judge) = (arguments.worlds.load(None)?, arguments.judge.judge()?);
    let regraded = block_on(tracing::Level::ERROR, async {
        let (_, store) = arguments.database.open_existing().await?;
        let (label, jobs) = (arguments.label.as_deref(), jobs_or_cores(arguments.jobs));
        let regraded = Admin(&store).regrade_judged(judge.as_deref(), &library, label, jobs).await;
        store.close().await;
        regraded.map_err(Failure::message)
    })?;
    report_usage(judge.as_deref())?;
    show(arguments.json, &regraded, |out| print(out, &regraded))?;
    Ok(if regraded.damaged.is_empty() { ExitCode::SUCCESS } else { UNDECIDED.into() })
}

fn shown(Standing { status, severity, reason }: &Standing) -> String {
    let detail = severity.map(|it| it.to_string()).or(reason.map(|it| it.to_string()));
    let style = style_of(*status);
    format!("{style}{status}{}{style:#}", detail.map(|it| format!(" ({it})")).unwrap_or_default())
}

fn print(out: &mut impl Write, regraded: &Regraded) -> io::Result<()> {
    for it in &regraded.changes {
        let (before, after) = (shown(&it.before), shown(&it.after));
        let (run, episode) = (printable(&it.run_id), printable(&it.episode));
        writeln!(out, "{run}  {episode}  {before} → {after}: {}", brief(&it.why, 200))?;
    }
    regraded.damaged.iter().try_for_each(|id| {
        writeln!(out, "{}  is damaged, and cannot be replayed", printable(id))
    })?;
    let (changes, runs) = (regraded.changes.len(), counted(regraded.replayed as usize, "run"));
    writeln!(out, "{changes} of {runs} would get another verdict. Nothing was altered.")?;
    if regraded.without_episode > 0 {
        let runs = counted(regraded.without_episode as usize, "run");
        writeln!(out, "Not replayed: {runs} of episodes that these worlds lack.")?;
    }
    Ok(())
}
