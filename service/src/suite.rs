//! Freezing a suite.

use ironhide_graders::gate::suite_id_of;
use ironhide_workbench::Entry;
use serde::Serialize;
use utoipa::ToSchema;

use crate::aliases::{Suite, episode_not_found};
use crate::body::{Fields, Request, invalid};
use crate::store::Agent;
use crate::{AgentAccess, Error, Service};

/// Which suite to freeze.
#[derive(ToSchema)]
pub struct SuiteRequest {
    /// The aliases of its episodes. Default the whole library.
    episode_ids: Option<Vec<String>>,
}

impl Request for SuiteRequest {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        Ok(Self { episode_ids: Fields::read(body, &["episode_ids"])?.take("episode_ids")? })
    }
}

/// A set of episodes under an id that follows from their content.
#[derive(Debug, Serialize, ToSchema)]
pub struct SuiteView {
    /// Two run-sets with the same id ran the same episodes.
    suite_id: String,
    /// The version of this format.
    spec_version: &'static str,
    /// `executable-default`, or `executable-selection` for a part of the library.
    name: &'static str,
    /// Changes with any episode of the whole library.
    episode_library_version: String,
    /// When this database first saw the suite.
    created_at: String,
    /// How many episodes it has.
    episode_count: usize,
    /// Their aliases.
    episode_ids: Vec<String>,
}

pub(crate) fn suite_id(suite: &Suite) -> String {
    suite_id_of(suite.values().map(Entry::spec_digest))
}

impl Service {
    /// The suite that a gate compares over.
    pub async fn suite(
        &self,
        AgentAccess(agent): &AgentAccess,
        request: SuiteRequest,
    ) -> Result<SuiteView, Error> {
        self.require_executable_effects()?;
        let suite = self.select(agent, request.episode_ids)?;
        let id = suite_id(&suite);
        let whole = self.whole_suite_id.get_or_init(|| suite_id(&self.aliased(&agent.secret)));
        Ok(SuiteView {
            spec_version: "1",
            name: if id == *whole { "executable-default" } else { "executable-selection" },
            episode_library_version: whole.replace("cisuite-", "exec-"),
            created_at: self.store.first_seen(&id).await?,
            suite_id: id,
            episode_count: suite.len(),
            episode_ids: suite.into_keys().collect(),
        })
    }

    pub(crate) fn select(
        &self,
        agent: &Agent,
        aliases: Option<Vec<String>>,
    ) -> Result<Suite, Error> {
        let mut library = self.aliased(&agent.secret);
        if aliases.iter().flatten().any(|it| !library.contains_key(it)) {
            library.extend(self.aliased_for_browser(&agent.secret));
        }
        match aliases {
            None => Ok(library),
            Some(aliases) if aliases.is_empty() => {
                Err(invalid("episode_ids", "name at least one episode"))
            }
            Some(aliases) => {
                let pick = |alias: String| {
                    library.get(&alias).map(|it| (alias, it.clone())).ok_or_else(episode_not_found)
                };
                aliases.into_iter().map(pick).collect()
            }
        }
    }
}
