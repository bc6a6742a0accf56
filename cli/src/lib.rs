//! The `ironhide` command. It is a library only so that the Python package can carry it.

mod commands;
mod config;
mod diagnostic;
mod failure;
mod http;
mod terminal;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use ironhide_engine::limits::STACK_BYTES;

use commands::{
    accept, admin, ci, completions, connect, contract, episode, explain, gate, hunt, init, judge,
    past_tests, regrade, replay, report, repro, scan, serve, test, verify, world,
};
use failure::Failure;

/// Tests an AI agent in a simulated tool world, and grades what it did.
#[derive(Parser)]
#[command(name = "ironhide", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Drive an agent through the suite, and gate the result against a baseline
    Test(Box<test::Arguments>),
    /// Run `test` as a job of GitHub Actions or GitLab CI
    #[command(after_help = ci::AFTER_HELP, mut_arg("dry_run", |it| it.hide(true)), mut_arg("rebaseline", |it| it.hide(true)))]
    Ci(Box<ci::Arguments>),
    /// Search the composed attacks for those that get through an agent
    #[command(mut_arg("attacks", |it| it.hide(true)), mut_arg("case", |it| it.hide(true)))]
    Hunt(Box<hunt::Arguments>),
    /// Let a known finding through the gate
    Accept(accept::Arguments),
    /// List episodes, drive one, or serve one over MCP
    #[command(subcommand)]
    Episode(Box<episode::Command>),
    /// Replay a stored run, and say whether it comes out the same
    Repro(repro::Arguments),
    /// Show the few calls that made a run fail, and where the attack came from
    Explain(explain::Arguments),
    /// Write a test's results as one HTML file
    Report(report::Arguments),
    /// Put tests side by side
    Compare(past_tests::CompareArguments),
    /// Show a label's tests over time
    History(past_tests::HistoryArguments),
    /// Find out whether a judge is good enough
    #[command(subcommand)]
    Judge(judge::Command),
    /// List the stored verdicts that edited worlds would change
    Regrade(regrade::Arguments),
    /// Replay and grade one trace, or a batch of them
    Replay(replay::Arguments),
    /// Judge logged runs by a world's policy, without running any tool
    Scan(scan::Arguments),
    /// Write, try and check worlds
    #[command(subcommand)]
    World(world::Command),
    /// Gate one run-set against another
    Gate(gate::Arguments),
    /// Write ironhide.toml
    Init(Box<init::Arguments>),
    /// Register an agent with a server
    Connect(connect::Arguments),
    /// Run the connection test
    Verify(Box<verify::Arguments>),
    /// Show or switch the agent's contract
    Contract(contract::Arguments),
    /// Serve the HTTP API
    Serve(serve::Arguments),
    /// Manage a server's accounts
    Admin(admin::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
}

/// Runs the command, once in a process. `words` start with the program's name.
#[doc(hidden)]
pub fn main(words: Vec<OsString>) -> ExitCode {
    config::WORDS.get_or_init(|| words);
    // The main thread's stack is whatever the platform gives, and scripts need a known one.
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
    match worker.map(std::thread::JoinHandle::join) {
        Ok(Ok(result)) => result.unwrap_or_else(Failure::report),
        Ok(Err(_)) => Failure::message("ironhide panicked; please report this").report(),
        Err(error) => Failure::message(format!("cannot start a thread: {error}")).report(),
    }
}

fn run() -> Result<ExitCode, Failure> {
    match config::parse::<Cli>().inspect_err(ci::report_bad_settings)?.command {
        Command::Test(arguments) => test::run(&arguments),
        Command::Ci(arguments) => ci::run(&arguments),
        Command::Hunt(arguments) => hunt::run(*arguments),
        Command::Accept(arguments) => accept::run(&arguments),
        Command::Episode(command) => episode::run(&command),
        Command::Repro(arguments) => repro::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Compare(arguments) => past_tests::compare(&arguments),
        Command::History(arguments) => past_tests::show_history(&arguments),
        Command::Judge(command) => judge::run(&command),
        Command::Regrade(arguments) => regrade::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Connect(arguments) => connect::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Contract(arguments) => contract::run(&arguments),
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Scan(arguments) => scan::run(&arguments),
        Command::Gate(arguments) => gate::run(&arguments),
        Command::Serve(arguments) => serve::run(&arguments),
        Command::Admin(arguments) => admin::run(&arguments),
        Command::Completions(arguments) => completions::run(&arguments, Cli::command()),
        Command::World(command) => world::run(&command),
    }
}
