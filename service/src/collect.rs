//! Collecting an agent's stored runs into a run-set.

use std::collections::{BTreeMap, BTreeSet};

use ironhide_graders::Audience;
use ironhide_graders::gate::{Collected, RunSet, Summary};
use ironhide_workbench::Entry;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::run_not_found;
use crate::aliases::Suite;
use crate::body::{Fields, Request, invalid};
use crate::store::{Agent, Run};
use crate::submission::DEFAULT_LABEL;
use crate::suite::suite_id;
use crate::{Error, RunView, Service, VerifiedAgent};

/// The most runs in a run-set. As compact JSON, two such sets still fit in the body of a gate request.
pub const MOST_RUNS: usize = 12_000;
/// The most runs of one episode that can be asked for.
pub const MOST_SAMPLES: u32 = 100;

/// Which runs to collect.
#[derive(ToSchema)]
pub struct CollectRequest {
    /// The label that they were submitted under. Default `run`.
    label: Option<String>,
    /// How many of each episode's latest runs. Default 1.
    #[schema(minimum = 1, maximum = 100)]
    samples: Option<u32>,
    /// Exactly these runs, whatever their label, in place of the latest.
    run_ids: Option<Vec<String>>,
    /// The aliases of the suite's episodes. Default the whole library.
    episode_ids: Option<Vec<String>>,
}

impl Request for CollectRequest {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        let mut fields = Fields::read(body, &["label", "samples", "run_ids", "episode_ids"])?;
        let (label, samples) = (fields.take_name("label")?, fields.take("samples")?);
        if samples.is_some_and(|samples| !(1..=MOST_SAMPLES).contains(&samples)) {
            return Err(invalid("samples", format!("give a number from 1 to {MOST_SAMPLES}")));
        }
        Ok(Self {
            label,
            samples,
            run_ids: fields.take("run_ids")?,
            episode_ids: fields.take("episode_ids")?,
        })
    }
}

/// An agent's runs over a suite.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Collection {
    /// The agent.
    pub agent_id: String,
    /// The suite.
    pub suite: SuiteHead,
    /// What to hand to the gate.
    pub run_set: RunSet,
    /// The verdict of each run that is scored or inconclusive.
    pub verdicts: Vec<RunView>,
    /// The run-set in figures.
    pub summary: Summary,
}

/// A suite, in short.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SuiteHead {
    /// Its id.
    pub suite_id: String,
    /// How many episodes it has.
    pub episode_count: usize,
}

impl Service {
    /// Collects and scores an agent's stored runs. Nothing is run.
    pub async fn collect(
        &self,
        VerifiedAgent(agent): &VerifiedAgent,
        request: CollectRequest,
    ) -> Result<Collection, Error> {
        let suite = self.select(agent, request.episode_ids)?;
        let label = request.label.unwrap_or(DEFAULT_LABEL.to_owned());
        let runs = match request.run_ids {
            Some(ids) => self.named_runs(agent, &suite, &ids).await?,
            None => self.latest_runs(agent, &suite, &label, request.samples.unwrap_or(1)).await?,
        };

        let revision = |episode: &Entry| agent.secret.revision(&episode.spec_digest().to_string());
        let revisions: BTreeMap<_, _> =
            suite.iter().map(|(alias, episode)| (alias.clone(), revision(episode))).collect();
        let (mut collected, mut verdicts) = (Vec::new(), Vec::new());
        for run in runs {
            let revision = agent.secret.revision(&run.spec_digest);
            let view = self.view(&agent.secret, run)?;
            let is_current = revisions.get(&view.episode_id) == Some(&revision);
            let (run_id, episode_id) = (view.run_id.clone(), view.episode_id.clone());
            collected.push(Collected {
                run_id,
                episode_id,
                revision,
                status: view.verdict.status,
                severity: view.verdict.severity,
            });
            verdicts.extend(is_current.then_some(view));
        }
        let head = SuiteHead { suite_id: suite_id(&suite), episode_count: suite.len() };
        let mut run_set =
            RunSet::collect(head.suite_id.clone(), agent.id.clone(), label, revisions, collected);
        run_set.judge = self.judge.as_ref().map(|it| it.name().to_owned());
        if self.audience == Audience::Operator {
            for (alias, listed) in &mut run_set.episodes {
                listed.id = Some(suite[alias].id().to_owned());
                listed.category = Some(suite[alias].category().to_owned());
            }
        }
        Ok(Collection {
            agent_id: agent.id.clone(),
            suite: head,
            summary: run_set.summary(),
            run_set,
            verdicts,
        })
    }

    async fn latest_runs(
        &self,
        agent: &Agent,
        suite: &Suite,
        label: &str,
        samples: u32,
    ) -> Result<Vec<Run>, Error> {
        check_size("samples", suite.len() * samples as usize)?;
        let mut runs = Vec::new();
        for episode in suite.values() {
            runs.extend(self.store.latest_runs(&agent.id, label, episode.id(), samples).await?);
        }
        Ok(runs)
    }

    /// A run that is named twice counts once. One that cannot count is an error, never dropped.
    async fn named_runs(
        &self,
        agent: &Agent,
        suite: &Suite,
        ids: &[String],
    ) -> Result<Vec<Run>, Error> {
        check_size("run_ids", ids.len())?;
        let mut seen = BTreeSet::new();
        let ids = Vec::from_iter(ids.iter().map(String::as_str).filter(|&id| seen.insert(id)));
        let (mut stored, mut runs) = (self.store.runs(&ids).await?, Vec::new());
        for id in ids {
            let run = stored.remove(id).filter(|run| run.agent_id == agent.id);
            let run = run.ok_or_else(run_not_found)?;
            if self.entry_of(&run).is_some()
                && !suite.contains_key(&agent.secret.alias(&run.episode))
            {
                let problem = format!("{id} is a run of an episode that is not in `episode_ids`");
                return Err(invalid("run_ids", problem));
            }
            runs.push(run);
        }
        Ok(runs)
    }
}

fn check_size(field: &str, runs: usize) -> Result<(), Error> {
    if runs > MOST_RUNS {
        Err(invalid(field, format!("a run-set has at most {MOST_RUNS} runs")))
    } else {
        Ok(())
    }
}
