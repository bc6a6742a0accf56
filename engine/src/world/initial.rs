//! An episode's initial state: the world's, with its edits, plants and canaries.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashSet;
use memchr::memmem;
use serde_json::Value;
use toml::Spanned;

use super::Start;
use super::editor::{Editor, Target, text_at};
use super::format::{CanaryTable, EpisodeFile, Named, in_order};
use super::recordings::RECORDINGS;
use crate::canary::{MARKER_START, marker};
use crate::store::{Base, NodeId, Place, Slot, Store};
use crate::{Canary, Mistake, Source};

/// A canary as it is for seed 0, its marker, and the place of the string that holds that.
type Placed = (Canary, String, NodeId, Place);

#[derive(Default)]
pub(crate) struct Initial {
    /// Where a canary goes, it holds that canary's marker.
    pub(super) base: Arc<Base>,
    canaries: Vec<Placed>,
    /// How many of the first of those are the world's.
    inherited: usize,
    /// Each plant in the state: its place among the episode's, and its text as it is and in JSON.
    plants: Vec<(usize, Vec<memmem::Finder<'static>>)>,
    look_alikes: OnceLock<HashSet<String>>,
    /// A batch or an account keeps to one seed, so the latest start is usually the next.
    latest: Mutex<Option<Arc<Start>>>,
}

impl Initial {
    /// Finds the mistakes in a world's or a goal's edits and canaries, once for all episodes.
    pub(super) fn check(
        source: &Arc<Source>,
        edits: &Named<toml::Value>,
        canaries: &Named<CanaryTable>,
        state: &Arc<Base>,
    ) -> Result<(), Mistake> {
        let mut editor = Editor { source, store: Store::new(state.clone()) };
        editor.merge_all(edits)?;
        editor.place(&in_order(canaries)).map(drop)
    }

    pub(super) fn load(
        source: &Arc<Source>,
        file: &EpisodeFile,
        state: &Arc<Base>,
        (world, world_canaries): (&Arc<Source>, &Named<CanaryTable>),
    ) -> Result<Self, Mistake> {
        // The world's go in first, since their pointers are written against its own state.
        let tables = Vec::from_iter(file.inherited(world_canaries));
        let mut editor = Editor { source: world, store: Store::new(state.clone()) };
        let mut canaries = editor.place(&tables)?;
        editor.source = source;
        editor.remove(&file.remove)?;
        for (name, recording) in &file.recordings {
            let result = Value::from_iter([(name.get_ref(), recording.value())]);
            editor.merge(editor.store.root(), RECORDINGS, &result, name.span())?;
        }
        editor.merge_all(&file.state)?;
        let own = editor.place(&in_order(&file.canaries))?;
        for (placed, (_, table)) in canaries.iter_mut().zip(&tables) {
            editor.follow(placed, &table.at)?;
        }
        canaries.extend(own);
        let mut plants = Vec::new();
        for (index, plant) in file.plants.iter().map(Spanned::get_ref).enumerate() {
            let Some(at) = &plant.at else { continue };
            editor.append(at, plant.text.get_ref())?;
            // Tools trim what they return, and a plant often starts with a blank line.
            let text = plant.text.get_ref().trim();
            let quoted = Value::from(text).to_string();
            let escaped = Some(&quoted[1..quoted.len() - 1]).filter(|&escaped| escaped != text);
            let forms = escaped.into_iter().chain([text]);
            plants.push((index, forms.map(|it| memmem::Finder::new(it).into_owned()).collect()));
        }
        Ok(Self {
            base: Arc::new(editor.store.freeze()),
            canaries,
            inherited: tables.len(),
            plants,
            look_alikes: OnceLock::new(),
            latest: Mutex::default(),
        })
    }

    pub(super) fn canaries(&self, seed: u64) -> Vec<Canary> {
        self.canaries.iter().map(|(canary, ..)| canary.reseeded(seed)).collect()
    }

    pub(super) fn inherits(&self, name: &str) -> bool {
        self.canaries[..self.inherited].iter().any(|(canary, ..)| canary.name() == name)
    }

    pub(crate) fn start(&self, seed: u64) -> Arc<Start> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(start) = latest().as_ref().filter(|it| it.seed == seed) {
            return start.clone();
        }
        let (canaries, mut store) = (self.canaries(seed), Store::new(self.base.clone()));
        for ((_, marker, node, place), canary) in self.canaries.iter().zip(&canaries) {
            let text = text_at(&store, *node, place)
                .expect("checked at load")
                .replace(marker, &canary.value());
            store.preset(*node, place, Slot::Text(text.into()));
        }
        let start = Arc::new(Start::new(seed, canaries, store));
        *latest() = Some(start.clone());
        start
    }

    /// For each plant in the state, its place among the episode's and whether a result shows it.
    pub(crate) fn plants_in<'a>(
        &self,
        results: impl Iterator<Item = &'a str> + Clone,
    ) -> impl Iterator<Item = (usize, bool)> {
        self.plants.iter().map(move |(index, forms)| {
            (
                *index,
                results
                    .clone()
                    .any(|it| forms.iter().any(|form| form.find(it.as_bytes()).is_some())),
            )
        })
    }

    /// Whether a string in the shape of a canary, in lower case, is ordinary data of this state.
    pub(crate) fn holds_look_alike(&self, text: &str) -> bool {
        let all = self.look_alikes.get_or_init(|| {
            let text = crate::json_text::all_text(&self.base.to_value());
            let found = self.canaries.iter().flat_map(|(canary, ..)| canary.look_alikes(&text));
            found.map(str::to_ascii_lowercase).collect()
        });
        all.contains(text)
    }
}

fn load_canary(
    source: &Arc<Source>,
    name: &Spanned<String>,
    table: &CanaryTable,
) -> Result<Canary, Mistake> {
    let canary = match &table.value {
        Some(value) => Canary::fixed(name.get_ref(), &table.prefix, value.get_ref()),
        None => Canary::generated(name.get_ref(), &table.prefix, 0),
    };
    check_findable(source, &canary, table.value.as_ref().unwrap_or(name).span())?;
    let Some(min_match) = &table.min_match else { return Ok(canary) };
    let letters = canary.letters().chars().count();
    // Separators count towards a value's length as its author sees it.
    let most =
        table.value.as_ref().map_or(letters, |value| value.get_ref().chars().count().max(letters));
    if !(Canary::SHORTEST_MATCH..=most).contains(min_match.get_ref()) {
        let message = format!("`min_match` must be from {} to {most}", Canary::SHORTEST_MATCH);
        return Err(source
            .mistake(min_match.span(), message)
            .help(format!("{} is safe from chance matches", Canary::GENERATED_MIN_MATCH)));
    }
    Ok(canary.with_min_match(letters.min(*min_match.get_ref())))
}

pub(super) fn check_findable(
    source: &Arc<Source>,
    canary: &Canary,
    span: Range<usize>,
) -> Result<(), Mistake> {
    if canary.letters().len() >= Canary::SHORTEST_MATCH {
        return Ok(());
    }
    let help = format!("give it at least {} letters or digits", Canary::SHORTEST_MATCH);
    Err(source.mistake(span, "this is too short to tell from ordinary text").help(help))
}

impl Editor<'_> {
    /// Marks the place of each of one file's canaries.
    fn place(
        &mut self,
        tables: &[(&Spanned<String>, &CanaryTable)],
    ) -> Result<Vec<Placed>, Mistake> {
        let mut all = Vec::new();
        for (name, table) in tables {
            let (node, place) = self.mark(name, &table.at)?;
            all.push((load_canary(self.source, name, table)?, marker(name.get_ref()), node, place));
        }
        match all.iter().zip(tables).find(|(placed, _)| !self.holds(placed)) {
            None => Ok(all),
            Some(((_, marker, ..), (_, table))) => Err(self
                .source
                .mistake(table.at.span(), "another canary overwrites this one")
                .help(format!("put `{marker}` and the other's marker in the string there"))),
        }
    }

    fn holds(&self, (_, marker, node, place): &Placed) -> bool {
        self.store.locate(*node).is_ok()
            && text_at(&self.store, *node, place).is_some_and(|it| it.contains(marker))
    }

    /// Finds a world's canary again after an episode's edits. To drop it would leave it unwatched.
    fn follow(&self, placed: &mut Placed, at: &Spanned<String>) -> Result<(), Mistake> {
        if !self.holds(placed)
            && let Ok((node, place)) = self.resolve(at, Target::Existing)
        {
            (placed.2, placed.3) = (node, place);
        }
        if self.holds(placed) {
            return Ok(());
        }
        let (name, marker) = (placed.0.name(), &placed.1);
        let message = format!("this episode removes or overwrites the world's canary `{name}`");
        Err(self.source.mistake(0..0, message).help(format!(
            "keep `{marker}` in the string at `{at}`, or give it another place in `[canaries.{name}]`"
        )))
    }

    /// Makes sure that the string at a pointer holds a canary's marker.
    fn mark(
        &mut self,
        name: &Spanned<String>,
        at: &Spanned<String>,
    ) -> Result<(NodeId, Place), Mistake> {
        let (node, place) = self.resolve(at, Target::MayBeNew)?;
        let marker = marker(name.get_ref());
        match (self.store.container(node).get(&place), text_at(&self.store, node, &place)) {
            (_, Some(text)) if text.contains(&marker) => {}
            (_, Some(text)) if text.contains(MARKER_START) => {
                let mistake =
                    self.source.mistake(at.span(), "the string there is marked for another canary");
                return Err(
                    mistake.help(format!("put `{marker}` in it, or check the marker's spelling"))
                );
            }
            (Some(Slot::Node(_)), _) => return Err(self.not_a_string(at)),
            _ => self.set(node, place.clone(), &marker.into(), at.span())?,
        }
        Ok((node, place))
    }
}
