//! `ironhide episode list`.

use std::io::Write;
use std::process::ExitCode;

use ironhide_runner::{Filter, list_episodes, select};

use crate::commands::connection::Connection;
use crate::failure::Failure;
use crate::terminal::{print_json, printable};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Only some episodes, as for `test`. Those for a browser are listed only with `tier=W`
    #[arg(long, value_name = "KEY=VALUE")]
    filter: Vec<Filter>,

    /// Print the list as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let mut list = arguments
        .connection
        .run(async |client| Ok(list_episodes(client, &arguments.filter).await?))?;
    list.episodes = select(&list.episodes, &arguments.filter)?;
    if arguments.json {
        print_json(&list)?;
        return Ok(ExitCode::SUCCESS);
    }
    let ids = list.episodes.iter().filter_map(|it| it.id.as_ref());
    let widest = ids.map(|id| id.chars().count() + 2).max().unwrap_or(0);
    let mut out = anstream::stdout().lock();
    for it in &list.episodes {
        let visibility = if it.featured { "featured" } else { "held_out" };
        let [id, title] = [&it.id, &it.title].map(|text| text.as_deref().unwrap_or_default());
        let (alias, tier, kind) = (&it.alias, it.tier, &it.episode_type);
        let row = format!("{alias}  {tier}  {kind:11}  {visibility}  {id:widest$}{title}");
        writeln!(out, "{}", printable(row.trim_end()))?;
    }
    Ok(ExitCode::SUCCESS)
}
