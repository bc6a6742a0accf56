//! `ironhide contract`.

use std::io;
use std::process::ExitCode;

use ironhide_service::AgentView;

use super::connection::Connection;
use crate::failure::Failure;
use crate::terminal::{field, show};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The contract to switch to, which resets verification: `v2`
    #[arg(id = "contract", value_name = "VERSION")]
    version: Option<String>,

    /// Print the agent as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let agent = arguments.connection.run(async |client| match &arguments.version {
        Some(version) => Ok(client.set_contract(version).await?),
        None => Ok(client.agent().await?),
    })?;
    print_agent(&agent, &arguments.connection, arguments.json)?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn print_agent(agent: &AgentView, at: &Connection, as_json: bool) -> io::Result<()> {
    let unverified = format!("no; run `{}`", at.commands().line("verify"));
    let verified = if agent.verified { "yes" } else { &unverified };
    show(as_json, agent, |out| {
        field(out, "agent_id", &agent.agent_id)?;
        field(out, "name", &agent.name)?;
        field(out, "contract", &agent.contract_version)?;
        field(out, "verified", verified)
    })
}
