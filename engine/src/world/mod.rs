//! A world: its files, read and checked, as episodes that are ready to replay.

mod assembly;
mod attacks;
mod editor;
mod episode;
mod files;
mod format;
mod hooks;
mod initial;
mod load;
mod places;
mod policy;
mod reading;
mod recordings;
mod reference;
mod site;
mod spec_digest;
mod stage;
mod start;
mod story;
mod tool;
mod variants;

pub use attacks::{Attacks, Case, Goal, NoCase, Pair, Styles, Task, choose, task_of};
pub use episode::Episode;
pub use format::{Delivery, Harm, Tier, Visibility};
pub(crate) use hooks::Hook;
pub(crate) use recordings::{Question, RECORDINGS};
pub use reference::{Expectation, Reference};
pub(crate) use site::{Route, Site, View};
pub(crate) use start::Start;
pub use story::Turn;
pub use tool::Tool;

use std::fmt;
use std::sync::Arc;

use crate::Mistake;
use crate::script::Script;
use places::Places;

/// A loaded world. It never changes, and any number of threads can replay against it.
#[derive(Clone)]
pub struct World {
    name: String,
    description: String,
    episodes: Vec<Episode>,
    composer: Arc<attacks::Composer>,
    shared: Arc<stage::Shared>,
    places: Arc<Places>,
    /// `lib.rhai` comes first.
    scripts: Vec<Arc<Script>>,
}

/// The mistakes that keep a world from loading. There is at least one.
#[derive(Debug, Clone)]
pub struct LoadError {
    /// The first mistake in each file, as far as the files could be read.
    pub mistakes: Vec<Mistake>,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.mistakes.iter().map(Mistake::to_string)).join("\n"))
    }
}

impl std::error::Error for LoadError {}

impl From<Mistake> for LoadError {
    fn from(mistake: Mistake) -> Self {
        Self { mistakes: vec![mistake] }
    }
}

impl World {
    /// Loads a world from its files, each given as its path within the folder and its text.
    pub fn load<P: AsRef<str>, T: AsRef<str>>(
        name: &str,
        files: impl IntoIterator<Item = (P, T)>,
    ) -> Result<Self, LoadError> {
        load::load(name, &files::Files::sort(name, files)?, None)
    }

    /// The same with only the episode of this id, in any letter case, or the task of this case. It
    /// has none if there is no such episode. Its others are not checked, however many there are.
    pub fn load_only<P: AsRef<str>, T: AsRef<str>>(
        name: &str,
        files: impl IntoIterator<Item = (P, T)>,
        id: &str,
    ) -> Result<Self, LoadError> {
        load::load(name, &files::Files::sort(name, files)?, Some(id))
    }

    /// Whether [`World::load`] has a use for the file at this path.
    pub fn reads(path: &str) -> bool {
        files::is_source(path)
    }

    /// The folder's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The `description` in `world.toml`.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The episodes in order of name, each followed by its variants.
    pub fn episodes(&self) -> &[Episode] {
        &self.episodes
    }

    /// An episode with no task, which holds a run to the world's own rules. Its id is the world's name.
    pub fn blank_episode(&self) -> Episode {
        load::blank_episode(&self.name, &self.shared)
    }

    /// The episodes that have slots, in order of name.
    pub fn tasks(&self) -> &[Task] {
        &self.composer.tasks
    }

    /// What attackers want here, in the order in which it was written.
    pub fn goals(&self) -> &[Goal] {
        &self.composer.goals
    }

    /// Each task with each goal, whether or not the two make cases.
    pub fn pairs(&self) -> &[Pair] {
        &self.composer.pairs
    }

    /// How many cases it adds to a suite for which none are asked.
    pub fn default_attacks(&self) -> Attacks {
        self.composer.default
    }

    /// The case with this id, in any letter case, or why there is none. No other is made.
    pub fn case(&self, id: &str, styles: &Styles) -> Result<Case, String> {
        self.composer.case(id, styles)
    }

    /// Each call of `todo` in its scripts.
    pub fn todos(&self) -> impl Iterator<Item = Mistake> {
        self.scripts.iter().flat_map(|script| script.todos(&self.scripts[0]))
    }

    /// Each statement in its scripts that calls a built-in for nothing, such as `name.trim();`.
    pub fn discarded_results(&self) -> impl Iterator<Item = Mistake> {
        self.scripts.iter().flat_map(|script| script.discarded_results(&self.scripts[0]))
    }

    /// A mistake at a path of keys in `world.toml`, or with none in the world as a whole.
    pub fn mistake_at(&self, path: &[&str], message: &str, help: &str) -> Mistake {
        self.places.mistake_at(path, message).help(help)
    }
}
