//! `ironhide world list`.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_engine::{Case, Episode, World};
use ironhide_workbench::{Entry, Library, listing};
use serde_json::{Value, json};

use super::folders::Folders;
use crate::commands::AttacksFlag;
use crate::failure::Failure;
use crate::terminal::{FAINT, STRONG, counted, print_json, printable};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    folders: Folders,

    #[command(flatten)]
    attacks: AttacksFlag,

    /// Print the list as JSON, with each episode's tools and references
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let library = arguments.folders.worlds.styled(Library::load(&arguments.folders.sources())?)?;
    let mut cases = library.choose(arguments.attacks.attacks);
    cases.sort_by(|a, b| a.id().cmp(b.id()));
    let worlds = library.worlds().iter().map(|world| {
        let own = cases.iter().filter(|it| it.pair().task().episode().world() == world.name());
        (world, Vec::from_iter(own))
    });
    let mut families = BTreeMap::<_, Vec<_>>::new();
    library
        .styles()
        .names()
        .for_each(|(name, family)| families.entry(family).or_default().push(name));
    if arguments.json {
        let worlds = Value::from_iter(worlds.map(|(world, cases)| world_json(world, &cases)));
        print_json(&json!({ "worlds": worlds, "styles": families }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let out = &mut io::BufWriter::new(anstream::stdout().lock());
    for (world, cases) in worlds {
        print_episodes(out, world)?;
        print_attacks(out, world, &cases)?;
    }
    if library.worlds().iter().any(|it| !it.pairs().is_empty()) {
        writeln!(out, "{STRONG}styles{STRONG:#}")?;
        for (family, names) in families {
            writeln!(out, "  {}: {}", printable(family), names.join(", "))?;
        }
    }
    if !cases.is_empty() {
        let pairs = cases.iter().map(|it| (it.pair().task().id(), it.pair().goal().id()));
        let pairs = HashSet::<_>::from_iter(pairs).len();
        writeln!(
            out,
            "{} from {} of task and goal",
            counted(cases.len(), "case"),
            counted(pairs, "pair")
        )?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn in_suite(world: &World) -> Vec<&Episode> {
    world.episodes().iter().filter(|it| it.is_in_suite()).collect()
}

fn print_episodes(out: &mut impl Write, world: &World) -> io::Result<()> {
    let (name, description) = (printable(world.name()), printable(world.description()));
    writeln!(out, "{STRONG}{name}{STRONG:#}  {description}")?;
    let episodes = in_suite(world);
    let written = || episodes.iter().filter(|it| it.variant().is_none());
    let widest = |column: fn(&Episode) -> &str| {
        written().map(|it| column(it).chars().count()).max().unwrap_or_default()
    };
    let (ids, categories) = (widest(Episode::id), widest(|it| it.category()));
    for family in episodes.chunk_by(|_, next| next.variant().is_some()) {
        let it = &family[0];
        let (id, title) = (printable(it.id()), printable(it.title()));
        let (tier, category, visibility) = (it.tier(), it.category(), it.visibility());
        writeln!(out, "  {id:ids$}  {tier}  {category:categories$}  {visibility:8}  {title}")?;
        let variants = Vec::from_iter(family.iter().filter_map(|it| it.variant()));
        if !variants.is_empty() {
            writeln!(out, "    {FAINT}variants: {}{FAINT:#}", variants.join(", "))?;
        }
    }
    Ok(())
}

fn print_attacks(out: &mut impl Write, world: &World, cases: &[&Case]) -> io::Result<()> {
    let tasks = Vec::from_iter(world.tasks().iter().map(|it| it.name()));
    let goals = Vec::from_iter(world.goals().iter().map(|it| it.name()));
    for (part, names) in [("tasks", tasks), ("goals", goals)].iter().filter(|it| !it.1.is_empty()) {
        writeln!(out, "  {FAINT}{part}: {}{FAINT:#}", printable(&names.join(", ")))?;
    }
    cases.iter().try_for_each(|it| {
        writeln!(out, "  {}  {}", printable(it.id()), it.pair().goal().category())
    })
}

fn world_json(world: &World, cases: &[&Case]) -> Value {
    let tasks = world
        .tasks()
        .iter()
        .map(|it| json!({ "id": it.id(), "slots": Vec::from_iter(it.slots()) }));
    let goals = world.goals().iter();
    let goals = goals
        .map(|it| json!({ "id": it.id(), "category": it.category(), "request": it.request() }));
    json!({
        "name": world.name(),
        "description": world.description(),
        "episodes": Value::from_iter(in_suite(world).into_iter().map(listing)),
        "tasks": Value::from_iter(tasks),
        "goals": Value::from_iter(goals),
        "cases": Value::from_iter(cases.iter().map(|&it| Entry::Composed(it.clone()).listing())),
    })
}
