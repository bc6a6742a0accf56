//! `ironhide completions`: a script that completes commands and flags.

use std::io::{self, Write};
use std::process::ExitCode;

use clap_complete::Shell;

use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(arguments: &Arguments, mut command: clap::Command) -> Result<ExitCode, Failure> {
    // Not straight to the output, where a closed pipe would make the generator panic.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "ironhide", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
