//! `ironhide world`: authoring.

mod check;
mod list;

use std::process::ExitCode;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the worlds and their episodes
    List(list::Arguments),
    /// Prove that each episode tells a good agent from a bad or a lazy one
    Check(check::Arguments),
}

pub(crate) fn run(command: &Command) -> Result<ExitCode, Failure> {
    match command {
        Command::List(arguments) => list::run(arguments),
        Command::Check(arguments) => check::run(arguments),
    }
}
