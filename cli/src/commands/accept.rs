//! `ironhide accept`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_engine::Severity;
use ironhide_runner::{AcceptedFile, AcceptedFinding, Tested};
use serde_json::json;

use super::gate::AcceptedFlag;
use crate::failure::Failure;
use crate::terminal::{printable, show};

#[derive(clap::Args)]
#[command(
    after_help = "The finding is the episode's worst failure in the latest test in this folder. \
    Commit the file: a pull or merge request takes it from its target branch."
)]
pub(crate) struct Arguments {
    /// The episode's id, its alias, or the id of one of its runs
    episode: String,

    /// Why it is accepted
    #[arg(long, value_name = "TEXT")]
    reason: String,

    /// The last day on which it holds, such as 2027-03-31
    #[arg(long, value_name = "DATE")]
    until: Option<jiff::civil::Date>,

    /// Who answers for it
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,

    /// The worst severity to accept, in place of the one that the test found
    #[arg(long)]
    severity: Option<Severity>,

    /// A folder from `test --out`, or its results.json, in place of the latest test
    #[arg(long, value_name = "PATH")]
    results: Option<PathBuf>,

    #[command(flatten)]
    file: AcceptedFlag,

    /// Print the finding as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let Arguments { episode, reason, until, owner, severity, results, file, json } = arguments;
    let (accepted, episode) = (AcceptedFile::read(&file.accepted)?, episode.trim());
    let (episode, severity) = match (Tested::read(results.as_deref()), severity) {
        (Ok(tested), _) => match (tested.worst_failure(episode)?, severity) {
            ((name, _), Some(_)) => (name.to_owned(), *severity),
            ((name, Some(run)), None) => (name.to_owned(), run.verdict.severity),
            ((name, None), None) => {
                return Err(Failure::message(format!(
                    "`{name}` did not fail in that test, so there is nothing to accept; --severity accepts it beforehand"
                )));
            }
        },
        (Err(_), Some(_)) if results.is_none() => (episode.to_owned(), *severity),
        (Err(error), _) if results.is_none() => {
            return Err(Failure::message(format!("{error}, or give --results or --severity")));
        }
        (Err(error), _) => return Err(error.into()),
    };
    let finding = AcceptedFinding {
        episode,
        severity,
        reason: reason.clone(),
        owner: owner.clone(),
        until: *until,
    };
    accepted.record(&finding)?;

    let (episode, path, until) =
        (&finding.episode, file.accepted.to_string_lossy(), until.map(|it| it.to_string()));
    let bounds = [
        severity.map(|it| format!(" up to {it}")),
        until.as_ref().map(|it| format!(" until {it}")),
    ];
    let said = format!(
        "Accepted {episode}{} in {path}. Commit that file.",
        String::from_iter(bounds.into_iter().flatten())
    );
    let value = json!({ "path": path, "episode": episode, "severity": severity, "until": until });
    show(*json, &value, |out| writeln!(out, "{}", printable(&said)))?;
    Ok(ExitCode::SUCCESS)
}
