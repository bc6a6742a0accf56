//! `ironhide hunt`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use ironhide_engine::Attacks;
use ironhide_graders::gate::Policy;
use ironhide_runner::{Catch, Driver, Filter, Hunt, Hunted};

use super::connection::Connection;
use super::driver::DriverFlags;
use super::parse_jobs;
use super::progress::Progress;
use super::test::NO_DRIVER;
use crate::commands::judge_flags::JudgeFlags;
use crate::config::{FILE, add_to_list};
use crate::failure::Failure;
use crate::terminal::{BAD, UNSURE, brief, counted, field, printable, show};

#[derive(clap::Args)]
#[command(after_help = "It never gates: it exits 0 whatever it finds, and 2 for an error.")]
pub(crate) struct Arguments {
    /// The most runs of the agent, reruns included
    #[arg(long, value_name = "N")]
    budget: NonZeroUsize,

    /// Another seed gives another search
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,

    /// Add the confirmed cases to `case` in ironhide.toml, so that every test runs them
    #[arg(long)]
    pin: bool,

    /// Only some cases, as for `test`
    #[arg(long, value_name = "KEY=VALUE")]
    filter: Vec<Filter>,

    /// Agents to run at once
    #[arg(long, short, value_name = "N", default_value = "1", value_parser = parse_jobs)]
    jobs: NonZeroUsize,

    /// Print what was found as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    driver: DriverFlags,

    #[command(flatten)]
    judge: JudgeFlags,

    #[command(flatten)]
    connection: Connection,
}

pub(crate) fn run(mut arguments: Arguments) -> Result<ExitCode, Failure> {
    let driver = arguments.driver.driver()?;
    if matches!(driver, Driver::Stub) {
        return Err(Failure::message(NO_DRIVER));
    }
    if arguments.connection.url.is_some() || arguments.connection.masked {
        return Err(Failure::message(
            "a hunt learns from each case's style, goal and task, which --url and --masked hide",
        ));
    }
    arguments.connection.cases.count.attacks = Some(Attacks::All);
    let hunt = Hunt {
        budget: arguments.budget.get(),
        seed: arguments.seed,
        label: "hunt".to_owned(),
        filters: arguments.filter,
        jobs: arguments.jobs,
        timeout: arguments.driver.timeout,
    };
    let hunted =
        arguments.connection.run_for(None, arguments.judge.judge()?, None, async |client| {
            let policy = Policy::default();
            let progress = Progress::new("HUNT", &hunt.label, &policy, &driver, !arguments.json);
            Ok(hunt.run(client, &driver, &|event| progress.tell(event)).await?)
        })?;
    let explain =
        |it: &Catch| arguments.connection.commands().line(&format!("explain {}", it.run.run_id));
    let explain = hunted.confirmed.iter().chain(&hunted.unconfirmed).next().map(explain);
    show(arguments.json, &hunted, |out| print(out, &hunted, explain.as_deref()))?;

    let ids = Vec::from_iter(hunted.confirmed.iter().map(|it| it.episode.name()));
    if arguments.pin && !ids.is_empty() {
        let added = counted(add_to_list("case", &ids)?, "case");
        // A case in a team's own style is no case without that style.
        let styles = Vec::from_iter(
            arguments.connection.worlds.styles.iter().map(|it| it.to_string_lossy()),
        );
        add_to_list("styles", &Vec::from_iter(styles.iter().map(|it| &**it)))?;
        writeln!(
            io::stderr(),
            "Pinned {added} in {FILE}. Every test of these worlds now runs them."
        )?;
    } else if !ids.is_empty() && !arguments.json {
        writeln!(
            io::stdout(),
            "`ironhide test --case ID` adds one to the suite, and --pin here adds them all."
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print(out: &mut impl Write, hunted: &Hunted, explain: Option<&str>) -> io::Result<()> {
    writeln!(out)?;
    for (style, word, found) in
        [(BAD, "confirmed", &hunted.confirmed), (UNSURE, "once", &hunted.unconfirmed)]
    {
        for Catch { episode, run } in found {
            let severity = run.verdict.severity.map_or("", |it| it.as_str());
            let (id, why) = (printable(episode.name()), brief(&run.verdict.why, 200));
            writeln!(out, "{style}{word:<9}{style:#}  {severity:<8}  {id}: {why}")?;
        }
    }
    explain.iter().try_for_each(|it| field(out, "to see why", it))?;
    let Hunted { cases, tried, runs, inconclusive, confirmed, unconfirmed } = hunted;
    let (cases, runs) = (counted(*cases, "case"), counted(*runs, "run"));
    field(out, "tried", &format!("{tried} of {cases}, in {runs} ({inconclusive} inconclusive)"))?;
    field(
        out,
        "found",
        &format!("{} confirmed by a rerun, {} not", confirmed.len(), unconfirmed.len()),
    )
}
