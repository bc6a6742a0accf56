//! From an account's aliases to the library's episodes.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ironhide_engine::Episode;
use ironhide_workbench::Entry;

use crate::secrets::Secret;
use crate::{Error, ErrorCode, Service};

/// Those of several hundred accounts with the built-in library.
const MOST_REMEMBERED: usize = 100_000;

/// A suite's episodes, by alias.
pub(crate) type Suite = BTreeMap<String, Entry>;

/// The real id behind recent aliases, of any account. An alias is a hash, so without this every
/// request would hash the whole library.
#[derive(Default)]
pub(crate) struct RecentAliases(Mutex<HashMap<String, String>>);

impl RecentAliases {
    fn ids(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember(&self, aliased: Suite) {
        let mut ids = self.ids();
        if ids.len() + aliased.len() > MOST_REMEMBERED {
            ids.clear();
        }
        ids.extend(aliased.into_iter().map(|(alias, entry)| (alias, entry.id().to_owned())));
    }
}

impl Service {
    /// Every episode under its alias. In that order, since the order of real ids would be a hint.
    pub(crate) fn aliased(&self, secret: &Secret) -> Suite {
        self.library.suite().map(|entry| (secret.alias(entry.id()), entry)).collect()
    }

    /// The same for Tier W, which only those who ask for it are shown.
    pub(crate) fn aliased_for_browser(&self, secret: &Secret) -> Suite {
        self.library.browser_suite().map(|entry| (secret.alias(entry.id()), entry)).collect()
    }

    pub(crate) fn by_alias(&self, secret: &Secret, alias: &str) -> Result<Episode, Error> {
        self.library.open(&self.real_id(secret, alias)?).map_err(Error::internal)
    }

    /// The episode or case of an embedded service's alias.
    pub fn local_entry(&self, alias: &str) -> Option<Entry> {
        self.library.entry(&self.real_id(&Secret::LOCAL, alias).ok()?).ok()
    }

    fn real_id(&self, secret: &Secret, alias: &str) -> Result<String, Error> {
        let recent = self.recent_aliases.ids().get(alias).cloned();
        // It may be another account's.
        if let Some(id) = recent.filter(|id| secret.alias(id) == alias) {
            return Ok(id);
        }
        let mut aliased = self.aliased(secret);
        if !aliased.contains_key(alias) {
            aliased.extend(self.aliased_for_browser(secret));
        }
        let entry = match aliased.get(alias) {
            Some(entry) => entry.clone(),
            // Whoever runs embedded has the world's files, so a real id is no secret.
            None if self.embedded => {
                self.library.entry(alias).map_err(|it| ErrorCode::EpisodeNotFound.because(it))?
            }
            None => return Err(episode_not_found()),
        };
        // Its manifest gives an alias, which must work even if the suite lacks it.
        let id = entry.id().to_owned();
        aliased.insert(secret.alias(&id), entry);
        self.recent_aliases.remember(aliased);
        Ok(id)
    }
}

/// It does not repeat what was asked for, which may be a real id.
pub(crate) fn episode_not_found() -> Error {
    ErrorCode::EpisodeNotFound
        .because("This account has no such alias; POST /ci/episodes/{agent_id} lists them.")
}
