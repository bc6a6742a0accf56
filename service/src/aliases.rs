//! From an account's aliases to the library's episodes.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ironhide_engine::Episode;

use crate::secrets::Secret;
use crate::{Error, ErrorCode, Service};

/// Those of several hundred accounts with the built-in library.
const MOST_REMEMBERED: usize = 100_000;

/// The real id behind recent aliases, of any account. An alias is a hash, so without this every
/// request would hash the whole library.
#[derive(Default)]
pub(crate) struct RecentAliases(Mutex<HashMap<String, String>>);

impl RecentAliases {
    fn ids(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember(&self, aliased: BTreeMap<String, &Episode>) {
        let mut ids = self.ids();
        if ids.len() + aliased.len() > MOST_REMEMBERED {
            ids.clear();
        }
        ids.extend(aliased.into_iter().map(|(alias, episode)| (alias, episode.id().to_owned())));
    }
}

impl Service {
    /// Every episode under its alias. In that order, since the order of real ids would be a hint.
    pub(crate) fn aliased(&self, secret: &Secret) -> BTreeMap<String, &Episode> {
        self.library.episodes().map(|episode| (secret.alias(episode.id()), episode)).collect()
    }

    pub(crate) fn by_alias(&self, secret: &Secret, alias: &str) -> Result<&Episode, Error> {
        let recent = self.recent_aliases.ids().get(alias).and_then(|id| self.library.get(id));
        // It may be another account's.
        if let Some(episode) = recent.filter(|it| secret.alias(it.id()) == alias) {
            return Ok(episode);
        }
        let aliased = self.aliased(secret);
        match aliased.get(alias) {
            Some(&episode) => {
                self.recent_aliases.remember(aliased);
                Ok(episode)
            }
            // Whoever runs embedded has the world's files, so a real id is no secret.
            None if self.embedded => {
                self.library.episode(alias).map_err(|it| ErrorCode::EpisodeNotFound.because(it))
            }
            None => Err(episode_not_found()),
        }
    }
}

/// It does not repeat what was asked for, which may be a real id.
pub(crate) fn episode_not_found() -> Error {
    ErrorCode::EpisodeNotFound
        .because("This account has no such alias; POST /ci/episodes/{agent_id} lists them.")
}
