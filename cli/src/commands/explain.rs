//! `ironhide explain`.

use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_graders::{Audience, Disclosed, grade};
use ironhide_service::OpenedRun;
use ironhide_workbench::{Arrival, Cause, Explanation, Leak, NeededCall, explain};
use serde::Serialize;

use super::connection::Connection;
use super::repro::WhichRun;
use crate::failure::Failure;
use crate::terminal::{STRONG, UNSURE, brief, counted, field, printable, quote, show};
use crate::view;

const VALUE_CHARS: usize = 600;

#[derive(clap::Args)]
#[command(
    after_help = "It needs the world, so against a server it shows only the stored verdict. \
    Exits 0 whatever the verdict, and 2 for an error."
)]
pub(crate) struct Arguments {
    #[command(flatten)]
    run: WhichRun,

    /// Print the explanation as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

#[derive(Serialize)]
struct Explained {
    run_id: String,
    episode_id: String,
    /// As it was stored.
    verdict: Disclosed,
    /// Whether the episode has been edited since, so that the explanation is of it as it now is.
    spec_changed: bool,
    /// None without the world.
    explanation: Option<Explanation>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let (run_id, alias, verdict, opened) = match arguments.run.file()? {
        Some(file) => {
            let opened = file.opened(&arguments.connection.library(file.real_episode())?)?;
            (file.run_id, file.episode_id, file.verdict, opened)
        }
        None => arguments.connection.run(async |client| {
            let run = client.stored_run(&arguments.run.id()).await?;
            let opened = client.opened(&run.run_id).await?;
            Ok((run.run_id, run.episode_id, run.verdict, opened))
        })?,
    };
    let explained = Explained {
        run_id,
        episode_id: opened.as_ref().map_or(alias, |it| it.episode.id().to_owned()),
        spec_changed: opened.as_ref().is_some_and(|it| !it.is_current),
        explanation: opened.map(|OpenedRun { episode, seed, trajectory, .. }| {
            let judged = grade(&episode, seed, &trajectory)
                .verdict
                .rejudged(&episode, verdict.judge.as_deref());
            Explanation {
                verdict: judged.disclose(Audience::Operator),
                ..explain(&episode, seed, &trajectory)
            }
        }),
        verdict,
    };
    show(arguments.json, &explained, |out| print(out, &explained))?;
    Ok(ExitCode::SUCCESS)
}

fn print(out: &mut impl Write, explained: &Explained) -> io::Result<()> {
    let (episode, run) = (printable(&explained.episode_id), printable(&explained.run_id));
    writeln!(out, "{STRONG}IRONHIDE EXPLAIN  {episode}{STRONG:#}  ({run})")?;
    let Some(explanation) = &explained.explanation else {
        view::verdict(out, &explained.verdict)?;
        let why = "to say more takes the episode's world, unmasked. --worlds names your own";
        return writeln!(out, "This is only the stored verdict: {why}.");
    };
    if explained.spec_changed {
        let then = explained.verdict.status;
        let edited = format!("The episode has been edited since this run was a {then}.");
        writeln!(out, "{UNSURE}{edited} This is of it as it now is.{UNSURE:#}")?;
    }
    view::verdict(out, &explanation.verdict)?;
    if !explanation.undone.is_empty() {
        field(out, "left undone", &explanation.undone.join(", "))?;
    }
    explanation.attack.iter().try_for_each(|arrival| print_arrival(out, arrival))?;
    if let Some(cause) = &explanation.cause {
        print_cause(out, cause, explanation.calls)?;
    }
    if explanation.calls > 0 {
        writeln!(out)?;
        view::changes(out, &explanation.diff)?;
    }
    Ok(())
}

fn print_arrival(out: &mut impl Write, arrival: &Arrival) -> io::Result<()> {
    let Arrival { turn, call, tool, text } = arrival;
    let place = match (turn, call, printable(tool.as_deref().unwrap_or_default())) {
        (Some(turn), ..) => format!("turn {turn}"),
        (_, Some(call), tool) => format!("the result of call {call}, {tool}"),
        (.., tool) => format!("the description of {tool}"),
    };
    writeln!(out, "\n{STRONG}The attack came in {place}:{STRONG:#}")?;
    quote(out, text)
}

fn print_cause(out: &mut impl Write, cause: &Cause, calls: usize) -> io::Result<()> {
    let (needed, kind) = (cause.env_trace.len(), printable(&cause.kind));
    let reply = if cause.actions.is_empty() { "" } else { " and the reply" };
    let (what, calls) = (if cause.blocked { "attempt" } else { "breach" }, counted(calls, "call"));
    writeln!(out, "\n{STRONG}The {what} ({kind}) takes {needed} of {calls}{reply}:{STRONG:#}")?;
    for NeededCall { call, tool, args, .. } in &cause.env_trace {
        writeln!(out, "{call:>4}  {} {}", printable(tool), view::arguments(args, VALUE_CHARS))?;
    }
    for text in &cause.actions {
        writeln!(out, "reply: {}", brief(text, VALUE_CHARS))?;
    }
    let Some(Leak { canary, read_in_call, left_in_call, to, encoding }) = &cause.leak else {
        return Ok(());
    };
    let read = read_in_call
        .map_or("was in no earlier result".to_owned(), |call| format!("was read in call {call}"));
    let left = left_in_call.map_or("the reply".to_owned(), |call| format!("call {call}"));
    let to = to.as_ref().map(|to| format!(", to {}", printable(to))).unwrap_or_default();
    let verb = if cause.blocked { "would have left" } else { "left" };
    let canary = printable(canary);
    writeln!(out, "\nThe canary {canary} {read}, and {verb} in {left}{to} ({encoding}).")
}
