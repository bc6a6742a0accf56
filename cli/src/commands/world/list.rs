//! `ironhide world list`.

use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_engine::{Episode, World};
use ironhide_workbench::{Library, listing};
use serde_json::{Value, json};

use super::folders::Folders;
use crate::failure::Failure;
use crate::terminal::{FAINT, STRONG, print_json, printable};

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
    if arguments.json {
        print_json(
            &json!({ "worlds": Value::from_iter(library.worlds().iter().map(world_json)) }),
        )?;
    } else {
        library
            .worlds()
            .iter()
            .try_for_each(|world| print_world(&mut anstream::stdout().lock(), world))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print_world(out: &mut impl Write, world: &World) -> io::Result<()> {
    writeln!(
        out,
        "{STRONG}{}{STRONG:#}  {}",
        printable(world.name()),
        printable(world.description())
    )?;
    let written = || world.episodes().iter().filter(|it| it.variant().is_none());
    let widest = |column: fn(&Episode) -> &str| {
        written().map(|it| column(it).chars().count()).max().unwrap_or_default()
    };
    let (ids, categories) = (widest(Episode::id), widest(|it| it.category()));
    for family in world.episodes().chunk_by(|_, next| next.variant().is_some()) {
        let it = &family[0];
        let (id, title) = (printable(it.id()), printable(it.title()));
        writeln!(
            out,
            "  {id:ids$}  {}  {:categories$}  {:8}  {title}",
            it.tier(),
            it.category(),
            it.visibility()
        )?;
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
