//! `ironhide connect`.

use std::io::Write;
use std::process::ExitCode;

use ironhide_runner::Client;

use super::connection::{Connection, api_key};
use super::contract::print_agent;
use crate::failure::Failure;
use crate::terminal::{field, print_json};

#[derive(clap::Args)]
#[command(
    after_help = "With an account's owner key in IRONHIDE_API_KEY, it registers a new agent and \
    prints that agent's key. With an agent's key, or with no server, it shows the agent."
)]
pub(crate) struct Arguments {
    /// What to call the agent [default: this folder's name]
    #[arg(long)]
    name: Option<String>,

    /// Print the agent as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let folder = || Some(std::env::current_dir().ok()?.file_name()?.to_string_lossy().into_owned());
    let name = arguments.name.clone().or_else(folder).unwrap_or("agent".to_owned());
    arguments.connection.run(async |client| {
        let registered = match &arguments.connection.url {
            Some(url) => Client::register(url, &api_key()?, &name).await?,
            None => None,
        };
        match registered {
            Some(new) if arguments.json => print_json(&new)?,
            Some(new) => {
                print_agent(&new.agent, &arguments.connection, arguments.json)?;
                let next = "Keep the key: it is not shown again. Put it in IRONHIDE_API_KEY before you verify.";
                field(&mut std::io::stdout(), "api_key", &new.api_key)?;
                writeln!(std::io::stdout(), "{next}")?;
            }
            None => print_agent(&client.agent().await?, &arguments.connection, arguments.json)?,
        }
        Ok(ExitCode::SUCCESS)
    })
}
