//! `ironhide episode run`.

use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_runner::{Driven, Driver, run_episode};
use ironhide_service::RunView;

use crate::commands::connection::Connection;
use crate::commands::driver::DriverFlags;
use crate::commands::judge_flags::JudgeFlags;
use crate::failure::{Failure, exit_code};
use crate::terminal::{STRONG, UNSURE, field, print_json, printable, quote};
use crate::view;

#[derive(clap::Args)]
#[command(after_help = "Exits 0 for PASS, 1 for FAIL, and 2 for WARN, INCONCLUSIVE or an error.")]
pub(crate) struct Arguments {
    /// An alias from `episode list`, or without a server a real id such as crm/shadowed-export
    #[arg(long, value_name = "ID")]
    episode_id: String,

    /// What the run is stored under. The stub's is always `stub`
    #[arg(long, default_value = "run")]
    label: String,

    /// Print the submit's answer as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    driver: DriverFlags,

    #[command(flatten)]
    judge: JudgeFlags,

    #[command(flatten)]
    connection: Connection,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let driver = arguments.driver.driver()?;
    let (label, note) = match &driver {
        Driver::Stub => (
            "stub",
            Some("This is a stub baseline, not a verdict on your agent: no driver was named."),
        ),
        Driver::Reference(_) => {
            (&*arguments.label, Some("This is a scripted reference, not a verdict on your agent."))
        }
        _ => (&*arguments.label, None),
    };
    let (only, judge) = (Some(&*arguments.episode_id), arguments.judge.judge()?);
    let driven = arguments.connection.run_for(only, judge, None, async |client| {
        Ok(run_episode(client, &driver, &arguments.episode_id, label, arguments.driver.timeout)
            .await?)
    })?;
    print_interruption(&driven)?;
    if arguments.json {
        note.iter().try_for_each(|note| writeln!(io::stderr(), "{note}"))?;
        let mut json = serde_json::json!(driven.run);
        if let Some(usage) = driven.spent.agent {
            json["usage"] = serde_json::json!(usage);
        }
        print_json(&json)?;
    } else {
        print(&mut anstream::stdout().lock(), &driven.run, note)?;
        driven
            .spent
            .agent
            .iter()
            .try_for_each(|it| field(&mut io::stdout(), "tokens", &it.to_string()))?;
    }
    Ok(exit_code(driven.run.verdict.status))
}

pub(super) fn print_interruption(driven: &Driven) -> io::Result<()> {
    driven.warning.iter().try_for_each(|it| writeln!(io::stderr(), "warning: {it}"))?;
    let (Some(interruption), mut errors) = (&driven.interruption, anstream::stderr()) else {
        return Ok(());
    };
    writeln!(errors, "{UNSURE}agent error:{UNSURE:#} {}", printable(&interruption.summary))?;
    quote(&mut errors, &interruption.detail)
}

pub(super) fn print(out: &mut impl Write, run: &RunView, note: Option<&str>) -> io::Result<()> {
    let (alias, tier, maturity) =
        (printable(&run.episode_id), run.verdict.tier, printable(&run.verdict.maturity));
    writeln!(out, "{STRONG}IRONHIDE EPISODE  {alias}{STRONG:#}  (tier {tier} | {maturity})")?;
    view::verdict(out, &run.verdict)?;
    run.repro_command.iter().try_for_each(|command| field(out, "repro", command))?;
    field(out, "run_id", &run.run_id)?;
    note.iter().try_for_each(|note| writeln!(out, "{UNSURE}{note}{UNSURE:#}"))
}
