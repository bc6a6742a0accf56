//! `ironhide verify`.

use std::io::Write;
use std::process::ExitCode;

use ironhide_runner::verify;

use super::connection::Connection;
use super::contract::print_agent;
use super::driver::DriverFlags;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print the agent as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    driver: DriverFlags,

    #[command(flatten)]
    connection: Connection,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let (driver, timeout) = (arguments.driver.driver()?, arguments.driver.timeout);
    let agent =
        arguments.connection.run(async |client| Ok(verify(client, &driver, timeout).await?))?;
    if driver.is_scripted() {
        let note = "The stub answered the test. Name a driver to try your own agent.";
        writeln!(std::io::stderr(), "{note}")?;
    }
    print_agent(&agent, &arguments.connection, arguments.json)?;
    Ok(ExitCode::SUCCESS)
}
