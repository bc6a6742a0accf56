//! Loaded worlds, their episodes and cases by id, and the suite that is made of them.

mod entry;
mod sources;
mod styles;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, OnceLock, PoisonError};

use ironhide_engine::limits::STACK_BYTES;
use ironhide_engine::{
    Attacks, Case, Episode, LoadError, Pair, Styles, Tier, World, choose, closest, task_of,
};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub use entry::{Entry, listing};
pub(crate) use sources::{Files, Found, find};
pub use sources::{LibraryError, WorldSource};
use styles::load_styles;
pub use styles::{StyleFiles, read_styles};

/// Cases that stay built. One that has been replayed holds its own index of protected values.
const CASES_KEPT: usize = 256;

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
    /// None for the built-in ones.
    styles: Option<Styles>,
    /// The cases in its suite, likewise by id.
    cases: BTreeMap<String, Case>,
    /// What was asked of [`Self::with_cases`], and the Tier W cases that this gives.
    attacks: Option<Option<Attacks>>,
    browser_cases: OnceLock<Vec<Case>>,
    built: Mutex<HashMap<String, Episode>>,
}

impl Library {
    /// Loads every world in `sources`, or the built-in library if there are none.
    pub fn load(sources: &[WorldSource]) -> Result<Self, LibraryError> {
        Ok(Self::from_files(&Self::read(sources)?)?)
    }

    /// The same for work on one episode or case: it may hold no other, and then no other is checked.
    pub fn load_for(sources: &[WorldSource], id: &str) -> Result<Self, LibraryError> {
        let files = Self::read(sources)?;
        let worlds = files.iter().map(|(name, files)| World::load_only(name, files, id));
        let library = Self::new(worlds.collect::<Result<_, _>>()?);
        // It takes them all to say what was meant.
        Ok(if library.get(task_of(id).unwrap_or(id)).is_some() {
            library
        } else {
            Self::from_files(&files)?
        })
    }

    /// The text of those worlds, which can be sent to another machine.
    pub fn read(sources: &[WorldSource]) -> Result<WorldFiles, LibraryError> {
        Ok(find(sources)?.into_iter().map(|found| (found.name, found.files)).collect())
    }

    /// Loads what [`Library::read`] gave.
    pub fn from_files(worlds: &WorldFiles) -> Result<Self, LoadError> {
        let load = |(name, files): (&String, &Files)| World::load(name, files);
        // Loading is most of a short command's time. No thread outlives it, so a caller may fork.
        let threads =
            ThreadPoolBuilder::new().num_threads(worlds.len().clamp(1, 8)).stack_size(STACK_BYTES);
        let at_once =
            |pool: &ThreadPool| pool.install(|| Vec::from_par_iter(worlds.par_iter().map(load)));
        let loaded = threads.build_scoped(|it| it.run(), at_once);
        let loaded = loaded.unwrap_or_else(|_| worlds.iter().map(load).collect());
        loaded.into_iter().collect::<Result<_, _>>().map(Self::new)
    }

    /// A library of worlds that are already loaded.
    pub fn new(worlds: Vec<World>) -> Self {
        let episodes = worlds.iter().flat_map(World::episodes);
        let episodes = episodes.map(|it| (it.id().to_lowercase(), it.clone())).collect();
        let (styles, cases, attacks, browser_cases, built) = Default::default();
        Self { episodes, worlds, styles, cases, attacks, browser_cases, built }
    }

    /// The same with a team's own styles, beside the built-in ones.
    pub fn with_styles(self, files: &StyleFiles) -> Result<Self, LoadError> {
        let styles = (!files.is_empty()).then(|| load_styles(files)).transpose()?;
        Ok(Self { styles, ..self })
    }

    /// The same with cases in its suite: those that [`Self::choose`] gives, and those of these ids.
    pub fn with_cases(
        self,
        attacks: Option<Attacks>,
        ids: &[String],
    ) -> Result<Self, UnknownEpisode> {
        let mut cases = self.choose(attacks);
        for id in ids {
            // A written episode is in the suite already, or is only a task.
            cases.extend(self.entry(id)?.case().cloned());
        }
        Ok(Self {
            cases: cases.into_iter().map(|it| (it.id().to_lowercase(), it)).collect(),
            attacks: Some(attacks),
            browser_cases: OnceLock::new(),
            ..self
        })
    }

    /// So many cases from all the worlds together, or with None each world's own default.
    pub fn choose(&self, attacks: Option<Attacks>) -> Vec<Case> {
        self.choose_in(Tier::C, attacks)
    }

    /// The same among the tasks of one tier. Each has its own order, so neither displaces the other.
    pub fn choose_in(&self, tier: Tier, attacks: Option<Attacks>) -> Vec<Case> {
        let is_wanted = |pair: &&Pair| pair.task().episode().tier() == tier;
        let among = |worlds: &[World], attacks| match attacks {
            Attacks::Count(0) => Vec::new(),
            _ => choose(
                worlds.iter().flat_map(World::pairs).filter(is_wanted),
                self.styles(),
                attacks,
            ),
        };
        match attacks {
            Some(attacks) => among(&self.worlds, attacks),
            None => {
                self.worlds.chunks(1).flat_map(|it| among(it, it[0].default_attacks())).collect()
            }
        }
    }

    /// The styles that its cases can have.
    pub fn styles(&self) -> &Styles {
        self.styles.as_ref().unwrap_or_else(|| &styles::BUILT_IN)
    }

    /// What a test runs: the written episodes, and then the cases that were added.
    pub fn suite(&self) -> impl Iterator<Item = Entry> {
        let cases = self.cases.values().cloned().map(Entry::Composed);
        self.episodes().cloned().map(Entry::Written).chain(cases.filter(|it| it.tier() != Tier::W))
    }

    /// The same for a browser agent. No Tier W episode or case is in [`Self::suite`].
    pub fn browser_suite(&self) -> impl Iterator<Item = Entry> {
        let chosen = self.browser_cases.get_or_init(|| {
            let mut cases = self.attacks.map(|it| self.choose_in(Tier::W, it)).unwrap_or_default();
            cases.retain(|it| !self.cases.contains_key(&it.id().to_lowercase()));
            cases
        });
        let written = self.episodes.values().filter(|it| it.is_in_suite());
        let cases = self.cases.values().chain(chosen).cloned().map(Entry::Composed);
        written.cloned().map(Entry::Written).chain(cases).filter(|it| it.tier() == Tier::W)
    }

    /// The episode or case with this id, in any letter case, whether or not the suite has it.
    pub fn entry(&self, id: &str) -> Result<Entry, UnknownEpisode> {
        let task = task_of(id.trim()).filter(|_| self.get(id).is_none());
        let Some(task) = task else { return self.episode(id).cloned().map(Entry::Written) };
        let name = self.episode(task)?.world();
        let world = self.worlds.iter().find(|it| it.name() == name).expect("it has the task");
        let unknown = |hint| UnknownEpisode { id: id.chars().take(200).collect(), hint };
        world.case(id.trim(), self.styles()).map(Entry::Composed).map_err(unknown)
    }

    /// The same, ready to replay.
    pub fn open(&self, id: &str) -> Result<Episode, UnknownEpisode> {
        let built = || self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(episode) = self.get(id).cloned().or_else(|| built().get(id).cloned()) {
            return Ok(episode);
        }
        let episode = self.entry(id)?.episode();
        let mut built = built();
        if built.len() == CASES_KEPT {
            built.clear();
        }
        built.insert(id.to_owned(), episode.clone());
        Ok(episode)
    }

    /// The worlds, in order of name.
    pub fn worlds(&self) -> &[World] {
        &self.worlds
    }

    /// The written episodes of its suite, in order of id.
    pub fn episodes(&self) -> impl Iterator<Item = &Episode> {
        self.episodes.values().filter(|it| it.is_in_suite() && it.tier() != Tier::W)
    }

    /// The written episode with this id, in any letter case.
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
