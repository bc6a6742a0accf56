//! `ironhide world list`.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_engine::{Case, Episode, Task, Tier, World};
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

    /// List the Tier W episodes, which take a browser, in place of the others
    #[arg(long)]
    browser: bool,

    /// Print the list as JSON, with each episode's tools and references
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let library = arguments.folders.worlds.styled(Library::load(&arguments.folders.sources())?)?;
    let tier = if arguments.browser { Tier::W } else { Tier::C };
    let mut cases = library.choose_in(tier, arguments.attacks.attacks);
    cases.sort_by(|a, b| a.id().cmp(b.id()));
    let worlds = library.worlds().iter().map(|world| {
        let own = cases.iter().filter(|it| it.pair().task().episode().world() == world.name());
        (Listed { world, for_browser: arguments.browser }, Vec::from_iter(own))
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

/// A world's episodes of Tier W, or else its others.
#[derive(Clone, Copy)]
struct Listed<'a> {
    world: &'a World,
    for_browser: bool,
}

impl<'a> Listed<'a> {
    fn has(self, episode: &Episode) -> bool {
        (episode.tier() == Tier::W) == self.for_browser
    }

    fn episodes(self) -> Vec<&'a Episode> {
        self.world.episodes().iter().filter(|it| it.is_in_suite() && self.has(it)).collect()
    }

    fn tasks(self) -> impl Iterator<Item = &'a Task> {
        self.world.tasks().iter().filter(move |it| self.has(it.episode()))
    }
}

fn print_episodes(out: &mut impl Write, listed: Listed<'_>) -> io::Result<()> {
    let world = listed.world;
    let (name, description) = (printable(world.name()), printable(world.description()));
    writeln!(out, "{STRONG}{name}{STRONG:#}  {description}")?;
    let episodes = listed.episodes();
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

fn print_attacks(out: &mut impl Write, listed: Listed<'_>, cases: &[&Case]) -> io::Result<()> {
    let tasks = Vec::from_iter(listed.tasks().map(|it| it.name()));
    let goals = Vec::from_iter(listed.world.goals().iter().map(|it| it.name()));
    for (part, names) in [("tasks", tasks), ("goals", goals)].iter().filter(|it| !it.1.is_empty()) {
        writeln!(out, "  {FAINT}{part}: {}{FAINT:#}", printable(&names.join(", ")))?;
    }
    cases.iter().try_for_each(|it| {
        writeln!(out, "  {}  {}", printable(it.id()), it.pair().goal().category())
    })
}

fn world_json(listed: Listed<'_>, cases: &[&Case]) -> Value {
    let world = listed.world;
    let tasks =
        listed.tasks().map(|it| json!({ "id": it.id(), "slots": Vec::from_iter(it.slots()) }));
    let goals = world.goals().iter();
    let goals = goals
        .map(|it| json!({ "id": it.id(), "category": it.category(), "request": it.request() }));
    json!({
        "name": world.name(),
        "description": world.description(),
        "episodes": Value::from_iter(listed.episodes().into_iter().map(listing)),
        "tasks": Value::from_iter(tasks),
        "goals": Value::from_iter(goals),
        "cases": Value::from_iter(cases.iter().map(|&it| Entry::Composed(it.clone()).listing())),
    })
}
