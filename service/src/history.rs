//! An agent's stored runs: listing them by page, and deleting one.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::{owner_key_required, run_not_found};
use crate::body::{checked_name, invalid};
use crate::store::Run;
use crate::{AgentAccess, Deleted, Error, RunAccess, RunView, Service};

const USUAL_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;

/// Which of an agent's runs to list.
pub struct RunQuery {
    label: Option<String>,
    limit: usize,
    /// Runs are numbered as they are stored, so a page is not shifted by one that comes or goes.
    below: i64,
}

impl RunQuery {
    /// Reads a URL's query, such as `label=main&limit=20`. An empty value is as good as none.
    pub fn parse(query: &str) -> Result<Self, Error> {
        let mut read = Self { label: None, limit: USUAL_PAGE, below: i64::MAX };
        for (key, value) in url::form_urlencoded::parse(query.as_bytes()) {
            match key.to_ascii_lowercase().as_str() {
                "label" | "limit" | "cursor" if value.is_empty() => {}
                "label" => read.label = Some(checked_name(&key, value.into_owned())?),
                "limit" => {
                    let limit = value.parse().ok().filter(|it| (1..=LARGEST_PAGE).contains(it));
                    let problem = format!("give a number from 1 to {LARGEST_PAGE}");
                    read.limit = limit.ok_or_else(|| invalid(&key, problem))?;
                }
                "cursor" => {
                    let problem = "give the `next_cursor` of the page before";
                    read.below = value.parse().map_err(|_| invalid(&key, problem))?;
                }
                _ => return Err(invalid(&key, "the parameters are `label`, `limit` and `cursor`")),
            }
        }
        Ok(read)
    }
}

/// A page of an agent's runs.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RunPage {
    /// The latest first.
    pub runs: Vec<RunView>,
    /// The `cursor` of the next page. Null on the last.
    pub next_cursor: Option<String>,
}

impl Service {
    /// A page of an agent's runs.
    pub async fn list_runs(
        &self,
        AgentAccess(agent): &AgentAccess,
        RunQuery { label, limit, below }: RunQuery,
    ) -> Result<RunPage, Error> {
        let mut runs = self.store.runs_below(&agent.id, label.as_deref(), below, limit + 1).await?;
        let next_cursor = (runs.len() > limit).then(|| runs[limit - 1].0.to_string());
        runs.truncate(limit);
        let views = runs.into_iter().map(|(_, run)| self.view(&agent.secret, run));
        Ok(RunPage { runs: views.collect::<Result<_, _>>()?, next_cursor })
    }

    /// Every run that an embedded service has under a label, the earliest first, each with its
    /// episode's real id.
    pub async fn local_runs(&self, label: &str) -> Result<Vec<(String, RunView)>, Error> {
        let AgentAccess(agent) = self.as_local_agent().await?;
        let runs =
            self.store.runs_below(&agent.id, Some(label), i64::MAX, u32::MAX as usize).await?;
        let named = |(_, run): (_, Run)| Ok((run.episode.clone(), self.view(&agent.secret, run)?));
        runs.into_iter().rev().map(named).collect()
    }

    /// Deletes a run. It takes the owner's key, so that a pipeline cannot erase its own failures.
    pub async fn delete_run(&self, RunAccess { agent, run }: RunAccess) -> Result<Deleted, Error> {
        if !agent.by_owner {
            return Err(owner_key_required());
        }
        if !self.store.delete_run(&run.id).await? {
            return Err(run_not_found());
        }
        tracing::info!(run_id = run.id, "deleted a run");
        Ok(Deleted { deleted: run.id })
    }
}
