//! `ironhide replay --batch`: many traces.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use ironhide_workbench::{Batch, Detail, Judge, Progress};

use crate::failure::{Failure, UNDECIDED};

pub(super) fn run(
    batch: &Batch<'_>,
    judge: Option<&Judge>,
    detail: Detail,
    path: &Path,
) -> Result<ExitCode, Failure> {
    let input = super::open_input(path)?;
    let bar = progress_bar(path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len()));
    let finished = batch.run_judged(judge, detail, input, io::stdout(), |progress| {
        bar.set_position(progress.bytes);
        if !bar.is_hidden() {
            bar.set_message(tally(progress));
        }
    });
    bar.finish_and_clear();
    super::judge_flags::report_usage(judge)?;
    let progress = finished?;
    // An empty batch is most likely what a failed export left.
    let is_sound = progress.bad == 0 && progress.rows() > 0;
    if io::stderr().is_terminal() || !is_sound {
        writeln!(io::stderr(), "{}, in {:.1?}", tally(progress), bar.elapsed())?;
    }
    Ok(if is_sound { ExitCode::SUCCESS } else { UNDECIDED.into() })
}

/// Drawn only on a terminal, and not where the results themselves scroll past.
fn progress_bar(bytes: Option<u64>) -> ProgressBar {
    let (bar, template) = match bytes {
        _ if io::stdout().is_terminal() => return ProgressBar::hidden(),
        Some(bytes) => (ProgressBar::new(bytes), "{bar:20} {percent:>3}% {eta:>3} {wide_msg}"),
        None => (ProgressBar::no_length(), "{spinner} {elapsed} {wide_msg}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
}

fn tally(progress: Progress) -> String {
    let Progress { passed, warned, failed, inconclusive, bad, .. } = progress;
    let names = ["PASS", "WARN", "FAIL", "INCONCLUSIVE", "bad"];
    let counts = [passed, warned, failed, inconclusive, bad].into_iter().zip(names);
    let counts = counts.filter(|&(count, _)| count > 0);
    let counts =
        Vec::from_iter(counts.map(|(count, name)| format!("{} {name}", HumanCount(count))));
    match progress.rows() {
        0 => "no rows".to_owned(),
        1 => format!("1 row: {}", counts.join(", ")),
        rows => format!("{} rows: {}", HumanCount(rows), counts.join(", ")),
    }
}
