//! `ironhide world`: authoring.

mod check;
mod folders;
mod list;
mod new;
mod repl;

use std::process::ExitCode;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Write a small world, or start one from your own tools
    New(new::Arguments),
    /// List the worlds and their episodes
    List(list::Arguments),
    /// Prove that each episode tells a good agent from a bad or a lazy one
    Check(check::Arguments),
    /// Call an episode's tools by hand, and save the calls as a reference
    Repl(repl::Arguments),
}

pub(crate) fn run(command: &Command) -> Result<ExitCode, Failure> {
    match command {
        Command::New(arguments) => new::run(arguments),
        Command::Repl(arguments) => repl::run(arguments),
        Command::List(arguments) => list::run(arguments),
        Command::Check(arguments) => check::run(arguments),
    }
}
