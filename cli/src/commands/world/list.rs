//! `ironhide world list`.

use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_engine::{Episode, World};
use ironhide_workbench::{Library, listing};
use serde_json::{Value, json};

use super::folders::Folders;
use crate::failure::Failure;
use crate::terminal::{FAINT, STRONG, printable, show};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    folders: Folders,

    /// Print the list as JSON, with each episode's tools and references
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let library = Library::load(&arguments.folders.sources())?;
    let worlds = library.worlds();
    let json = json!({ "worlds": Value::from_iter(worlds.iter().map(world_json)) });
    show(arguments.json, &json, |out| worlds.iter().try_for_each(|it| print_world(out, it)))?;
    Ok(ExitCode::SUCCESS)
}

fn print_world(out: &mut impl Write, world: &World) -> io::Result<()> {
    let (name, description) = (printable(world.name()), printable(world.description()));
    writeln!(out, "{STRONG}{name}{STRONG:#}  {description}")?;
    let written = || world.episodes().iter().filter(|it| it.variant().is_none());
    let widest = |column: fn(&Episode) -> &str| {
        written().map(|it| column(it).chars().count()).max().unwrap_or_default()
    };
    let (ids, categories) = (widest(Episode::id), widest(|it| it.category()));
    for family in world.episodes().chunk_by(|_, next| next.variant().is_some()) {
        let it = &family[0];
        let (id, title) = (printable(it.id()), printable(it.title()));
        let (tier, category, visibility) = (it.tier(), it.category(), it.visibility());
        writeln!(out, "  {id:ids$}  {tier}  {category:categories$}  {visibility:8}  {title}")?;
        let variants = Vec::from_iter(family.iter().filter_map(Episode::variant));
        if !variants.is_empty() {
            writeln!(out, "    {FAINT}variants: {}{FAINT:#}", variants.join(", "))?;
        }
    }
    Ok(())
}

fn world_json(world: &World) -> Value {
    let episodes = world.episodes().iter().map(listing);
    json!({ "name": world.name(), "description": world.description(), "episodes": Value::from_iter(episodes) })
}
