//! `ironhide episode`: one episode at a time.

mod browser;
mod list;
mod run;
mod serve;

use std::process::ExitCode;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the episodes that the agent can be driven through
    List(list::Arguments),
    /// Drive the agent through one episode, and print its verdict
    Run(Box<run::Arguments>),
    /// Serve one episode's world to an agent that is an MCP client
    Serve(serve::Arguments),
}

pub(crate) fn run(command: &Command) -> Result<ExitCode, Failure> {
    match command {
        Command::List(arguments) => list::run(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Serve(arguments) => serve::run(arguments),
    }
}
