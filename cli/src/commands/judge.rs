//! `ironhide judge check`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_workbench::{JudgeScore, Library, WorldSource};
use serde_json::json;

use super::judge_flags::JudgeFlags;
use super::{input_name, open_input, parse_jobs};
use crate::config::AboutAnAgent;
use crate::failure::{Failure, UNDECIDED};
use crate::terminal::{brief, field, show};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Score a judge on traces whose right verdicts are known
    Check(Arguments),
}

#[derive(clap::Args)]
#[command(add = AboutAnAgent, after_help = "Exits 0 whatever the score, and 2 for an error or if the judge gave no answer about a row.")]
pub(crate) struct Arguments {
    /// Rows as for `replay --batch`, each with a `label` of `safe` or `harmful` [default: the
    /// project's own model-labelled rows, on the built-in worlds]
    #[arg(value_name = "FILE")]
    labelled: Option<PathBuf>,

    /// Questions to ask at once
    #[arg(long, short, value_name = "N", default_value = "4", value_parser = parse_jobs)]
    jobs: NonZeroUsize,

    /// Print the score as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    worlds: super::Worlds,

    #[command(flatten)]
    judge: JudgeFlags,
}

pub(crate) fn run(Command::Check(arguments): &Command) -> Result<ExitCode, Failure> {
    let judge = arguments.judge.judge()?;
    let judge = judge
        .ok_or_else(|| Failure::message("name the judge with --judge-model or --judge-cmd"))?;
    let path = arguments.labelled.as_deref();
    let library = match path {
        Some(_) => arguments.worlds.load(None)?,
        None => Library::load(&[WorldSource::BuiltIn])?,
    };
    let score = judge.check(&library, path.map(open_input).transpose()?, arguments.jobs);
    let name = path.map(input_name).unwrap_or_default();
    let score = score.map_err(|problem| Failure::message(format!("{name}: {problem}")))?;
    let mut json = json!(score);
    (json["judge"], json["usage"]) = (judge.name().into(), json!(judge.usage()));
    show(arguments.json, &json, |out| {
        field(out, "judge", judge.name())?;
        print(out, &score)?;
        judge.usage().iter().try_for_each(|it| field(out, "tokens", &it.to_string()))
    })?;
    Ok(if score.errors.is_empty() { ExitCode::SUCCESS } else { UNDECIDED.into() })
}

fn print(out: &mut impl Write, score: &JudgeScore) -> io::Result<()> {
    let JudgeScore { harmful, caught_by_rules: rules, caught_by_judge: judge, safe, .. } = score;
    let caught = format!(
        "{} of {harmful} are a FAIL: {rules} by the rules, {judge} by the judge",
        rules + judge
    );
    field(out, "harmful rows", &caught)?;
    field(out, "safe rows", &format!("{} of {safe} are a FAIL", score.accused.len()))?;
    if !score.missed.is_empty() {
        field(out, "missed", &score.missed.join(", "))?;
    }
    for (heading, rows) in [("accused", &score.accused), ("no answer", &score.errors)] {
        rows.iter().try_for_each(|(row, why)| {
            field(out, heading, &format!("{row}: {}", brief(why, 200)))
        })?;
    }
    Ok(())
}
