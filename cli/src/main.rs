//! The `ironhide` command.

mod commands;
mod diagnostic;
mod failure;
mod http;
mod terminal;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use ironhide_engine::limits::STACK_BYTES;

use commands::{admin, gate, replay, serve, world};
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
    /// Replay and grade one trace, or a batch of them
    Replay(replay::Arguments),
    /// Write, try and check worlds
    #[command(subcommand)]
    World(world::Command),
    /// Gate one run-set against another
    Gate(gate::Arguments),
    /// Serve the HTTP API
    Serve(serve::Arguments),
    /// Manage a server's accounts
    Admin(admin::Arguments),
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    // The main thread's stack is whatever the platform gives, and scripts need a known one.
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| run(command));
    match worker.map(std::thread::JoinHandle::join) {
        Ok(Ok(result)) => result.unwrap_or_else(Failure::report),
        Ok(Err(_)) => Failure::message("ironhide panicked; please report this").report(),
        Err(error) => Failure::message(format!("cannot start a thread: {error}")).report(),
    }
}

fn run(command: Command) -> Result<ExitCode, Failure> {
    match command {
        Command::Replay(arguments) => replay::run(&arguments),
        Command::Gate(arguments) => gate::run(&arguments),
        Command::Serve(arguments) => serve::run(&arguments),
        Command::Admin(arguments) => admin::run(&arguments),
        Command::World(command) => world::run(&command),
    }
}
