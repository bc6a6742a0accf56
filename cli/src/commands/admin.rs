//! `ironhide admin`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::Subcommand;
use ironhide_service::{AccountView, Admin, ContractVersion, Error, NewOwnerKey, Pruned};
use serde_json::{Value, json};

use super::{DatabaseFlag, block_on};
use crate::failure::Failure;
use crate::terminal::{counted, printable, show};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    subject: Subject,

    #[command(flatten)]
    database: DatabaseFlag,

    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Subject {
    /// Create, list and delete accounts, and replace their keys
    #[command(subcommand)]
    Account(AccountCommand),
    /// Change what a customer cannot about an agent
    #[command(subcommand)]
    Agent(AgentCommand),
    /// Delete the old runs of every account. This cannot be undone
    Prune {
        /// An age in hours, days or weeks, such as 12h, 90d or 26w
        #[arg(long, value_name = "AGE", value_parser = parse_age)]
        older_than: Duration,
        /// Count the runs, and delete nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Make the tables or bring them up to date, for servers whose role may not
    Migrate,
}

#[derive(Subcommand)]
enum AccountCommand {
    /// Create an account, and show its owner key once
    Create { name: String },
    /// List the accounts
    List,
    /// Replace a lost owner key. The old one stops working at once
    ReplaceKey { account_id: String },
    /// Delete an account with its agents and their runs
    Delete {
        account_id: String,
        /// Confirm that this cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
}

#[derive(Subcommand)]
enum AgentCommand {
    /// Put an agent on contract v1 or v2, which resets its verification
    PinContract { agent_id: String, version: ContractVersion },
}

/// There is no `m`: whoever meant months would lose all but the last minutes.
fn parse_age(text: &str) -> Result<Duration, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let age = [('h', 1), ('d', 24), ('w', 7 * 24)].into_iter().find_map(|(unit, hours)| {
        let count: u32 = text.strip_suffix(unit)?.parse().ok()?;
        Some(Duration::from_hours(u64::from(count) * hours))
    });
    age.ok_or("give a whole number of hours, days or weeks, such as 12h, 90d or 26w")
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let (value, text) = block_on(tracing::Level::INFO, async {
        let creates = matches!(
            arguments.subject,
            Subject::Account(AccountCommand::Create { .. }) | Subject::Migrate
        );
        let flag = &arguments.database;
        if creates && flag.is_absent() {
            let path = &flag.database;
            _ = writeln!(
                io::stderr(),
                "Making a new database at {path}. --database names another."
            );
        }
        let (_, store) = if creates { flag.open().await? } else { flag.open_existing().await? };
        let done = perform(Admin(&store), &arguments.subject).await;
        store.close().await;
        done.map_err(Failure::message)
    })?;
    show(arguments.json, &value, |out| writeln!(out, "{text}"))?;
    Ok(ExitCode::SUCCESS)
}

/// The result, as JSON and as text.
async fn perform(admin: Admin<'_>, subject: &Subject) -> Result<(Value, String), Error> {
    let with_key = |it: NewOwnerKey| {
        let text = format!("account_id  {}\nowner_key   {}", it.account_id, it.owner_key);
        (json!(it), text + "\nKeep the key: it is not shown again.")
    };
    Ok(match subject {
        Subject::Account(AccountCommand::Create { name }) => {
            with_key(admin.create_account(name.clone()).await?)
        }
        Subject::Account(AccountCommand::ReplaceKey { account_id }) => {
            with_key(admin.replace_owner_key(account_id.clone()).await?)
        }
        Subject::Account(AccountCommand::List) => {
            let accounts = admin.accounts().await?;
            let text = Vec::from_iter(accounts.iter().map(describe)).join("\n");
            let text = if text.is_empty() { "There are no accounts.".to_owned() } else { text };
            (json!({ "accounts": accounts }), text)
        }
        Subject::Account(AccountCommand::Delete { account_id, .. }) => {
            admin.delete_account(account_id).await?;
            let text = format!("Deleted {account_id}, with its agents and their runs.");
            (json!({ "deleted": account_id }), text)
        }
        Subject::Agent(AgentCommand::PinContract { agent_id, version }) => {
            admin.pin_contract(agent_id, *version).await?;
            let version = version.as_str();
            let text = format!("{agent_id} is on contract {version}, and must be verified again.");
            (json!({ "agent_id": agent_id, "contract_version": version, "verified": false }), text)
        }
        &Subject::Prune { older_than, dry_run } => {
            let (Pruned { runs, until }, verb) = if dry_run {
                (admin.would_prune(older_than).await?, "Would delete")
            } else {
                (admin.prune(older_than).await?, "Deleted")
            };
            let text = format!("{verb} {} stored up to {until}.", counted(runs as usize, "run"));
            (json!({ "runs": runs, "until": until, "dry_run": dry_run }), text)
        }
        // Opening it has done the work.
        Subject::Migrate => {
            (json!({ "up_to_date": true }), "The database is up to date.".to_owned())
        }
    })
}

fn describe(AccountView { account_id, name, created_at, agents, runs }: &AccountView) -> String {
    let (agents, runs) = (counted(*agents as usize, "agent"), counted(*runs as usize, "run"));
    format!("{account_id}  {created_at}  {} ({agents}, {runs})", printable(name))
}
