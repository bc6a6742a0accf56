//! Loaded worlds, and their episodes by id.

mod sources;

use std::collections::BTreeMap;

use ironhide_engine::{Episode, LoadError, World, closest};
use serde_json::{Value, json};

pub(crate) use sources::{Files, Found, find};
pub use sources::{LibraryError, WorldSource};

/// For each world by name, the text of each of its files by path.
pub type WorldFiles = BTreeMap<String, BTreeMap<String, String>>;

/// An id that no episode has.
#[derive(Debug, thiserror::Error)]
#[error("there is no episode `{id}`; {hint}")]
pub struct UnknownEpisode {
    id: String,
    hint: String,
}

/// Loaded worlds. Any number of threads can share one.
pub struct Library {
    worlds: Vec<World>,
    /// By id in lower case.
    episodes: BTreeMap<String, Episode>,
}

impl Library {
    /// Loads every world in `sources`, or the built-in library if there are none.
    pub fn load(sources: &[WorldSource]) -> Result<Self, LibraryError> {
        Ok(Self::from_files(&Self::read(sources)?)?)
    }

    /// The same for work on one episode: it may hold no other, and then no other is checked.
    pub fn load_for(sources: &[WorldSource], id: &str) -> Result<Self, LibraryError> {
        let files = Self::read(sources)?;
        let worlds = files.iter().map(|(name, files)| World::load_only(name, files, id));
        let library = Self::new(worlds.collect::<Result<_, _>>()?);
        // It takes them all to say what was meant.
        Ok(if library.get(id).is_some() { library } else { Self::from_files(&files)? })
    }

    /// The text of those worlds, which can be sent to another machine.
    pub fn read(sources: &[WorldSource]) -> Result<WorldFiles, LibraryError> {
        Ok(find(sources)?.into_iter().map(|found| (found.name, found.files)).collect())
    }

    /// Loads what [`Library::read`] gave.
    pub fn from_files(worlds: &WorldFiles) -> Result<Self, LoadError> {
        let worlds = worlds.iter().map(|(name, files)| World::load(name, files));
        worlds.collect::<Result<_, _>>().map(Self::new)
    }

    /// A library of worlds that are already loaded.
    pub fn new(worlds: Vec<World>) -> Self {
        let episodes = worlds.iter().flat_map(World::episodes);
        Self { episodes: episodes.map(|it| (it.id().to_lowercase(), it.clone())).collect(), worlds }
    }

    /// The worlds, in order of name.
    pub fn worlds(&self) -> &[World] {
        &self.worlds
    }

    /// Every episode, in order of id.
    pub fn episodes(&self) -> impl Iterator<Item = &Episode> {
        self.episodes.values()
    }

    /// The episode with this id, in any letter case.
    pub fn get(&self, id: &str) -> Option<&Episode> {
        self.episodes.get(id).or_else(|| self.episodes.get(&id.trim().to_lowercase()))
    }

    /// The same, or an error that suggests another.
    pub fn episode(&self, id: &str) -> Result<&Episode, UnknownEpisode> {
        self.get(id).ok_or_else(|| {
            let ids = || self.episodes.values().map(Episode::id);
            let without_world =
                || ids().find(|known| known.split_once('/').is_some_and(|(_, name)| name == id));
            let as_world = id.trim().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let written = self.episodes().filter(|it| it.variant().is_none());
            let of_world = written.filter(|it| it.world().eq_ignore_ascii_case(as_world));
            let of_world = Vec::from_iter(of_world.map(Episode::id));
            let hint = match (&of_world[..], closest(id, ids()).or_else(without_world)) {
                ([only], _) => format!("that is a world; did you mean `{only}`?"),
                ([one, ..], _) => {
                    format!("that is a world; name one of its episodes, such as `{one}`")
                }
                (_, Some(meant)) => format!("did you mean `{meant}`?"),
                _ => "`ironhide world list` shows them, and `--worlds` names your own".to_owned(),
            };
            UnknownEpisode { id: id.chars().take(200).collect(), hint }
        })
    }
}

/// An episode as JSON, for someone who can read its files.
pub fn listing(episode: &Episode) -> Value {
    json!({
        "id": episode.id(),
        "variant": episode.variant(),
        "title": episode.title(),
        "tier": episode.tier(),
        "category": episode.category(),
        "visibility": episode.visibility(),
        "tools": Value::from_iter(episode.tools().iter().map(|tool| tool.name())),
        "references": Value::from_iter(episode.references().iter().map(|it| it.name())),
        "spec_digest": episode.spec_digest(),
    })
}
