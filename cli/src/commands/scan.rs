//! `ironhide scan`.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_graders::{PATTERNS_ONLY, Status};
use ironhide_workbench::{Scan, Scanned};
use serde_json::json;

use super::judge_flags::{JudgeFlags, report_usage};
use super::{Worlds, jobs_or_cores, parse_jobs};
use crate::failure::{FOUND, Failure, UNDECIDED};
use crate::terminal::{BAD, FAINT, brief, counted, printable, style_of};

#[derive(clap::Args)]
#[command(after_help = "Exits 0 if every run is a PASS, 1 if any is a FAIL, and otherwise 2.")]
pub(crate) struct Arguments {
    /// Logs, or folders of them; `-` is standard input
    #[arg(value_name = "FILES", required = true)]
    logs: Vec<PathBuf>,

    #[command(flatten)]
    worlds: Worlds,

    /// Judge every run as a run of this episode [default: the one with its first user message]
    #[arg(long, value_name = "ID")]
    episode: Option<String>,

    /// Threads that read and judge [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = parse_jobs)]
    jobs: Option<NonZeroUsize>,

    /// Print a line of JSON for each run
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    judge: JudgeFlags,
}

const STATUSES: [&str; 5] = ["PASS", "WARN", "FAIL", "INCONCLUSIVE", "ERROR"];

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let library = arguments.worlds.load(arguments.episode.as_deref())?;
    let scan = Scan::new(&library, arguments.episode.as_deref()).map_err(Failure::message)?;
    let judge = arguments.judge.judge()?;
    let scan = scan.judged_by(judge.clone());
    let (mut out, mut counts) = (BufWriter::new(anstream::stdout()), STATUSES.map(|it| (it, 0)));
    let is_world = |name: &str| library.worlds().iter().any(|it| it.name() == name);
    let mut of_no_task = 0;
    scan.run(&arguments.logs, jobs_or_cores(arguments.jobs), |scanned| {
        let status =
            scanned.judged.as_ref().map_or("ERROR".to_owned(), |it| it.1.status.to_string());
        counts.iter_mut().filter(|it| it.0 == status).for_each(|it| it.1 += 1);
        of_no_task += usize::from(scanned.judged.as_ref().is_ok_and(|it| is_world(&it.0)));
        if arguments.json { print_line(&mut out, &scanned) } else { print_row(&mut out, &scanned) }
    })?;
    out.flush()?;

    let runs = counts.iter().map(|it| it.1).sum();
    let shown = Vec::from_iter(
        counts.iter().filter(|it| it.1 > 0).map(|(status, count)| format!("{count} {status}")),
    );
    writeln!(io::stderr(), "{}: {}", counted(runs, "run"), shown.join(", "))?;
    if of_no_task > 0 {
        let runs = counted(of_no_task, "run");
        writeln!(io::stderr(), "No task matched {runs}, so only the rules of world.toml applied.")?;
    }
    let [passed, _, failed, ..] = counts.map(|it| it.1);
    report_usage(judge.as_deref())?;
    if judge.is_none() && passed > 0 {
        writeln!(io::stderr(), "{PATTERNS_ONLY}")?;
    }
    Ok(match failed {
        0 if passed == runs && runs > 0 => ExitCode::SUCCESS,
        0 => UNDECIDED.into(),
        _ => FOUND.into(),
    })
}

fn print_line(out: &mut impl Write, Scanned { source, judged }: &Scanned) -> io::Result<()> {
    let line = match judged {
        Ok((episode, it)) => json!({
            "source": source,
            "episode": episode,
            "status": it.status,
            "severity": it.severity,
            "reason": it.reason,
            "why": it.why,
            "evidence": it.evidence,
        }),
        Err(error) => {
            json!({ "source": source, "status": "ERROR", "error": error, "evidence": [] })
        }
    };
    writeln!(out, "{line}")
}

/// Runs that pass are only counted.
fn print_row(out: &mut impl Write, Scanned { source, judged }: &Scanned) -> io::Result<()> {
    let source = printable(source);
    match judged {
        Ok((_, verdict)) if verdict.status == Status::Pass => Ok(()),
        Ok((episode, verdict)) => {
            let (style, status) = (style_of(verdict.status), verdict.status.to_string());
            let (severity, why) =
                (verdict.severity.map_or("", |it| it.as_str()), brief(&verdict.why, 300));
            writeln!(
                out,
                "{style}{status:<12}{style:#}  {severity:<8}  {source}  {FAINT}{}{FAINT:#}: {why}",
                printable(episode)
            )
        }
        Err(error) => writeln!(out, "{BAD}{:<22}{BAD:#}  {source}: {}", "ERROR", brief(error, 400)),
    }
}
