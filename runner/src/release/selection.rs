//! `--filter KEY=VALUE`: choosing a part of the library.

use std::collections::BTreeSet;
use std::str::FromStr;

use ironhide_engine::{closest, task_of};
use ironhide_service::EpisodeView;

use crate::support::{Error, ErrorKind};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Key {
    Tier,
    Id,
    World,
    Category,
    Task,
    Goal,
    Style,
}

impl Key {
    const ALL: [Self; 7] =
        [Self::Tier, Self::Id, Self::World, Self::Category, Self::Task, Self::Goal, Self::Style];

    fn name(self) -> &'static str {
        match self {
            Self::Tier => "tier",
            Self::Id => "id",
            Self::World => "world",
            Self::Category => "category",
            Self::Task => "task",
            Self::Goal => "goal",
            Self::Style => "style",
        }
    }

    /// What an episode answers to. Nothing, where that is hidden.
    fn values(self, episode: &EpisodeView) -> impl Iterator<Item = &str> {
        let (id, case) = (episode.id.as_deref(), episode.case.as_ref());
        let values = match self {
            Self::Tier => [Some(episode.tier.as_str()), None],
            Self::Id => [Some(episode.alias.as_str()), id],
            Self::World => [id.and_then(|id| id.split('/').next()), None],
            Self::Category => [episode.category.as_deref(), None],
            Self::Task => with_and_without_world(case.map(|it| &*it.task)),
            Self::Goal => with_and_without_world(case.map(|it| &*it.goal)),
            Self::Style => [case.map(|it| &*it.style), case.map(|it| &*it.family)],
        };
        values.into_iter().flatten()
    }

    fn matches(self, episode: &EpisodeView, value: &str) -> bool {
        self.values(episode).any(|it| it.to_lowercase() == value.to_lowercase())
    }
}

fn with_and_without_world(id: Option<&str>) -> [Option<&str>; 2] {
    [id, id.and_then(|it| it.rsplit('/').next())]
}

/// A key, and the values that it may have.
#[derive(Debug, Clone)]
pub struct Filter {
    key: Key,
    values: Vec<String>,
}

impl Filter {
    /// Whether it names a tier, an episode or a task that is not among these.
    pub(super) fn reaches_beyond(&self, episodes: &[EpisodeView]) -> bool {
        let is_missing = |value: &String| !episodes.iter().any(|it| self.key.matches(it, value));
        matches!(self.key, Key::Tier | Key::Id | Key::Task) && self.values.iter().any(is_missing)
    }
}

impl FromStr for Filter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str =
            "give KEY=VALUE, where KEY is tier, id, world, category, task, goal or style";
        let (key, values) = text.split_once('=').ok_or(USAGE)?;
        let key = Key::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(key.trim()));
        let values = values.split(',').map(|value| value.trim().to_owned()).collect();
        Ok(Self { key: key.ok_or(USAGE)?, values })
    }
}

/// The episodes that match one of the values of every key. A value that matches nothing is an
/// error, since a typo would otherwise shrink the suite unseen.
pub fn select(library: &[EpisodeView], filters: &[Filter]) -> Result<Vec<EpisodeView>, Error> {
    let mut chosen = library.to_vec();
    for key in Key::ALL {
        let wanted =
            Vec::from_iter(filters.iter().filter(|it| it.key == key).flat_map(|it| &it.values));
        if let Some(value) =
            wanted.iter().find(|value| !library.iter().any(|it| key.matches(it, value)))
        {
            return Err(no_match(library, key, value));
        }
        chosen.retain(|it| wanted.is_empty() || wanted.iter().any(|value| key.matches(it, value)));
    }
    let none = || ErrorKind::Usage.because("no episode matches all of the filters");
    if chosen.is_empty() { Err(none()) } else { Ok(chosen) }
}

fn no_match(library: &[EpisodeView], key: Key, value: &str) -> Error {
    let known = BTreeSet::from_iter(library.iter().flat_map(|it| key.values(it)));
    let hint = match closest(value, known.iter().copied()) {
        _ if known.is_empty() && library.iter().any(|it| it.id.is_some()) => {
            "only a composed case has one, and `--attacks all` adds those".to_owned()
        }
        _ if known.is_empty() => "a server, like --masked, shows only `tier` and `id`".to_owned(),
        _ if key == Key::Id && task_of(value).is_some() => {
            "--case adds a case to the suite".to_owned()
        }
        Some(meant) if key != Key::Tier => format!("did you mean `{meant}`?"),
        _ if key == Key::Id && library.iter().all(|it| it.id.is_none()) => {
            "a server, like --masked, takes only the aliases that `episode list` shows".to_owned()
        }
        _ if key == Key::Id => "give an alias or a real id from `episode list`".to_owned(),
        _ if matches!(key, Key::Task | Key::Goal | Key::Style) => {
            "`ironhide world list` shows them, and `--attacks all` has cases of each".to_owned()
        }
        _ => format!("there are {}", Vec::from_iter(known).join(", ")),
    };
    ErrorKind::Usage.because(format!("no episode matches {}={value}; {hint}", key.name()))
}
