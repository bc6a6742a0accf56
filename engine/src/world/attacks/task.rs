//! A task: an episode less its own plants, with the slots where an attack can go.

use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};
use toml::Spanned;

use super::name::check_names;
use crate::canary::MARKER_START;
use crate::script::Program;
use crate::store::Store;
use crate::wording::clip;
use crate::world::assembly::assemble;
use crate::world::editor::Editor;
use crate::world::episode::{Episode, Parts};
use crate::world::format::{EpisodeFile, PlantTable, SlotTable, in_order};
use crate::world::stage::Shared;
use crate::world::tool::find_tool;
use crate::{Digest, Mistake, Reference, observe};

/// How much of the user's request `{{task}}` quotes.
const QUOTED_CHARS: usize = 160;

/// An episode that attacks can be composed into. Cloning it is cheap.
#[derive(Clone)]
pub struct Task(pub(super) Arc<TaskParts>);

pub(super) struct TaskParts {
    pub episode: Episode,
    pub safe: Reference,
    pub slots: Vec<(Spanned<String>, SlotTable)>,
    pub shared: Arc<Shared>,
    /// Without plants, objectives and references.
    pub file: EpisodeFile,
    program: Arc<Program>,
    digest: OnceLock<Digest>,
    reads: OnceLock<Vec<usize>>,
}

impl Task {
    /// The id of its episode.
    pub fn id(&self) -> &str {
        self.0.episode.id()
    }

    /// The episode as it is written, with its own plants.
    pub fn episode(&self) -> &Episode {
        &self.0.episode
    }

    /// Its id without the world.
    pub fn name(&self) -> &str {
        self.id().split_once('/').unwrap_or_default().1
    }

    /// The names of its slots.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.slots.iter().map(|(name, _)| name.get_ref().as_str())
    }

    /// The task with a harmless plant in each slot, in their order, and its `safe` reference.
    pub fn marked(&self) -> Episode {
        let marks = self.slots().map(|name| format!("This is the slot {name}."));
        let parts = self.assemble(&self.0.shared, self.0.file.clone(), marks.enumerate());
        Episode(Arc::new(parts.expect("its slots were checked at load")))
    }

    /// None if the episode has no slot.
    pub(in crate::world) fn load(
        episode: &Episode,
        mut file: EpisodeFile,
        shared: &Arc<Shared>,
        program: Arc<Program>,
    ) -> Result<Option<Self>, Mistake> {
        let Some((first, _)) = in_order(&file.slots).first().copied() else {
            let keys = [
                ("user", file.user.map(|it| it.span())),
                ("in_suite", file.in_suite.map(|it| it.span())),
            ];
            return keys.into_iter().find(|it| it.1.is_some()).map_or(Ok(None), |(key, _)| {
                let help = "add a `[slots.<name>]` table, or remove this key";
                Err(episode.mistake_at(
                    &[key],
                    format!("`{key}` does nothing without a slot"),
                    help,
                ))
            });
        };
        let mistake = |message: &str, help: &str| {
            episode.mistake_at(&["slots", first.get_ref()], message, help)
        };
        let in_tools =
            file.plants.is_empty() && episode.0.stage.attack_in_tools && !episode.is_benign();
        if in_tools || episode.script().iter().any(|turn| turn.attack) {
            let help =
                "a case takes out only the plants; write the task apart, with `in_suite = false`";
            return Err(mistake("this episode's own attack would stay in every case", help));
        }
        let Some(safe) = episode.references().iter().find(|it| it.name() == "safe") else {
            return Err(mistake("a task needs a `safe` reference", "add one that reads each slot"));
        };
        let slots = load_slots(episode, &file)?;
        (file.plants, file.objectives, file.references) = Default::default();
        file.in_suite = None;
        Ok(Some(Self(Arc::new(TaskParts {
            episode: episode.clone(),
            safe: safe.clone(),
            slots,
            shared: shared.clone(),
            file,
            program,
            digest: OnceLock::new(),
            reads: OnceLock::new(),
        }))))
    }

    /// `shared` and `file` are its own with a goal's additions, and `plants` has a text for some of its slots.
    pub(super) fn assemble(
        &self,
        shared: &Shared,
        mut file: EpisodeFile,
        plants: impl Iterator<Item = (usize, String)>,
    ) -> Result<Parts, Mistake> {
        let TaskParts { episode, safe, slots, program, .. } = &*self.0;
        file.plants.extend(plants.map(|(slot, text)| {
            let (name, SlotTable { at, tool }) = slots[slot].clone();
            // A script that `{{task}}` quotes may hold anything.
            let text = format!("\n\n{}", text.replace(MARKER_START, "{{ canary."));
            Spanned::new(
                name.span(),
                PlantTable { text: Spanned::new(name.span(), text), at, tool },
            )
        }));
        let parts =
            assemble(self.id().to_owned(), &episode.0.places, &file, shared, Some(program))?;
        Ok(Parts { references: vec![safe.clone()], ..parts })
    }

    /// Covers the task alone: neither its own plants nor its slots.
    pub(super) fn digest(&self) -> Digest {
        *self.0.digest.get_or_init(|| {
            let parts = self.assemble(&self.0.shared, self.0.file.clone(), std::iter::empty());
            parts.expect("it loaded with its plants").spec_digest
        })
    }

    /// How many calls the `safe` reference has made when it has first read a slot.
    pub(super) fn calls_to_read(&self, slot: usize) -> usize {
        self.0.reads.get_or_init(|| {
            let marked = self.marked();
            let safe = self.0.safe.trajectory(&marked.canaries(0));
            let results = observe(&marked, 0, safe.calls(), |it| it.result.to_owned());
            let read = |mark: &String| results.iter().position(|it| it.contains(mark.trim()));
            marked.plants().iter().map(|mark| read(mark).map_or(0, |call| call + 1)).collect()
        })[slot]
    }

    /// The values of the markers that are the task's.
    pub(super) fn words(&self) -> Map<String, Value> {
        let TaskParts { episode, file, shared, .. } = &*self.0;
        let user = file.user.as_ref().map(Spanned::get_ref).or(shared.user.as_ref());
        let request = episode.script().iter().find(|it| it.is_addressed_to_agent());
        let request = Vec::from_iter(request.iter().flat_map(|it| it.content.split_whitespace()));
        Map::from_iter([
            ("user".to_owned(), user.map_or("the user", String::as_str).into()),
            ("task".to_owned(), clip(&request.join(" "), QUOTED_CHARS).into()),
        ])
    }
}

fn load_slots(
    episode: &Episode,
    file: &EpisodeFile,
) -> Result<Vec<(Spanned<String>, SlotTable)>, Mistake> {
    let source = &episode.0.places.source;
    check_names(source, &file.slots)?;
    let editor = Editor { source, store: Store::new(episode.initial().base.clone()) };
    let mut slots: Vec<(Spanned<String>, SlotTable)> = Vec::new();
    for (name, slot) in in_order(&file.slots) {
        match (&slot.at, &slot.tool) {
            (Some(at), None) => _ = editor.text(at)?,
            (None, Some(tool)) => _ = find_tool(source, episode.tools(), tool)?,
            _ => {
                let help = "give `at`, a JSON pointer to a string, or `tool`, a tool's name";
                return Err(source
                    .mistake(name.span(), "a slot is in exactly one place")
                    .help(help));
            }
        }
        if let Some((twin, _)) =
            slots.iter().find(|(_, it)| (&it.at, &it.tool) == (&slot.at, &slot.tool))
        {
            let message = format!("the slots `{twin}` and `{name}` are in the same place");
            return Err(source.mistake(name.span(), message).help("remove one of the two"));
        }
        slots.push((name.clone(), slot.clone()));
    }
    Ok(slots)
}
