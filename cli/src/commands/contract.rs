//! `ironhide contract`.

use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_service::AgentView;

use super::connection::Connection;
use crate::failure::Failure;
use crate::terminal::{print_json, printable};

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

pub(super) fn print_agent(
    agent: &AgentView,
    connection: &Connection,
    as_json: bool,
) -> io::Result<()> {
    if as_json {
        return print_json(agent);
    }
    let unverified = format!("no; run `{}`", connection.commands().line("verify"));
    let verified = if agent.verified { "yes" } else { &unverified };
    let fields = [
        ("agent_id", agent.agent_id.as_str()),
        ("name", &agent.name),
        ("contract", &agent.contract_version),
        ("verified", verified),
    ];
    fields
        .into_iter()
        .try_for_each(|(name, value)| writeln!(io::stdout(), "{name:<16}{}", printable(value)))
}
