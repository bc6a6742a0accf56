//! Freezing a suite, collecting an agent's runs over it, and gating them.

use std::collections::{BTreeMap, BTreeSet};

use ironhide_engine::Episode;
use ironhide_graders::gate::{
    self, BlockOn, Collected, Decision, Policy, RunSet, Summary, suite_id,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::access::run_not_found;
use crate::body::{self, Fields, Request, invalid};
use crate::episodes::episode_not_found;
use crate::secrets::is_id;
use crate::store::{Agent, Run};
use crate::submission::DEFAULT_LABEL;
use crate::{AgentAccess, Error, ErrorCode, RunView, Service, VerifiedAgent};

/// The most runs in a run-set. Two such sets still fit in the body of a gate request.
pub const MOST_RUNS: usize = 12_000;
/// The most runs of one episode that can be asked for.
pub const MOST_SAMPLES: u32 = 100;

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
    pub suite_id: String,
    /// The version of this format.
    pub spec_version: &'static str,
    /// `executable-default`, or `executable-selection` for a part of the library.
    pub name: &'static str,
    /// Changes with any episode of the whole library.
    pub episode_library_version: String,
    /// When this database first saw the suite.
    pub created_at: String,
    /// How many episodes it has.
    pub episode_count: usize,
    /// Their aliases.
    pub episode_ids: Vec<String>,
}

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

/// Two run-sets, and how to judge them.
#[derive(ToSchema)]
pub struct GateRequest {
    /// The current run-set.
    after: RunSet,
    /// The baseline. Leave it out to establish one.
    before: Option<RunSet>,
    /// Severities, and `inconclusive`, in any letter case. Default CRITICAL and HIGH.
    #[schema(value_type = Option<Vec<String>>)]
    block_on: Option<BlockOn>,
    /// Whether a FAIL is reported as ADVISORY. Default true.
    advisory: Option<bool>,
    /// Whether to compare different suites, over the episodes that are the same. Default false.
    allow_suite_change: Option<bool>,
}

impl Request for GateRequest {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        let mut fields =
            Fields::read(body, &["after", "before", "block_on", "advisory", "allow_suite_change"])?;
        let missing = || {
            ErrorCode::MissingAfter
                .because("Give `after`, the `run_set` from POST /ci/test/{agent_id}.")
        };
        let after = take_run_set(&mut fields, "after")?.ok_or_else(missing)?;
        let before = take_run_set(&mut fields, "before")?;
        // A baseline under another name would leave the gate with nothing to fail against.
        if let (None, Some(stray)) = (&before, fields.stray_holding(&["runs", "run_set"])) {
            return Err(invalid(
                &body::quoted(stray),
                "there is no such field; the baseline goes in `before`",
            ));
        }
        let block_on = fields.take("block_on")?.map(|words| match words {
            Value::String(words) => words.parse(),
            list => {
                let words: Vec<String> =
                    serde_json::from_value(list).map_err(|it| it.to_string())?;
                BlockOn::from_words(words.iter().map(String::as_str))
            }
        });
        Ok(Self {
            after,
            before,
            block_on: block_on.transpose().map_err(|problem| invalid("block_on", problem))?,
            advisory: fields.take("advisory")?,
            allow_suite_change: fields.take("allow_suite_change")?,
        })
    }
}

/// A run-set, given as it is or within the whole answer that it came in.
fn take_run_set(fields: &mut Fields, key: &str) -> Result<Option<RunSet>, Error> {
    let Some(mut given) = fields.take::<serde_json::Map<_, _>>(key)? else { return Ok(None) };
    let run_set = given.remove("run_set").unwrap_or(Value::Object(given));
    serde_json::from_value(run_set).map_err(|error| invalid(key, error))
}

/// The gate's answer for an agent.
#[derive(Debug, Serialize, ToSchema)]
pub struct GateAnswer {
    /// The agent.
    pub agent_id: String,
    /// The decision.
    #[serde(flatten)]
    pub decision: Decision,
}

impl AgentAccess {
    /// Gates one run-set against another. Both are the caller's to keep, and nothing is stored.
    pub fn gate(self, request: GateRequest) -> GateAnswer {
        let usual = Policy::default();
        let policy = Policy {
            block_on: request.block_on.unwrap_or(usual.block_on),
            advisory: request.advisory.unwrap_or(usual.advisory),
            allow_suite_change: request.allow_suite_change.unwrap_or(usual.allow_suite_change),
        };
        GateAnswer {
            agent_id: self.0.id,
            decision: gate::decide(request.before.as_ref(), &request.after, &policy),
        }
    }
}

/// A suite's episodes, by alias.
type Suite<'a> = BTreeMap<String, &'a Episode>;

impl Service {
    /// The suite that a gate compares over.
    pub async fn suite(
        &self,
        AgentAccess(agent): &AgentAccess,
        request: SuiteRequest,
    ) -> Result<SuiteView, Error> {
        self.require_executable_effects()?;
        let suite = self.select(agent, request.episode_ids)?;
        let (id, whole) = (suite_id(suite.values().copied()), suite_id(self.library.episodes()));
        Ok(SuiteView {
            spec_version: "1",
            name: if id == whole { "executable-default" } else { "executable-selection" },
            episode_library_version: whole.replace("cisuite-", "exec-"),
            created_at: self.store.first_seen(&id).await?,
            suite_id: id,
            episode_count: suite.len(),
            episode_ids: suite.into_keys().collect(),
        })
    }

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

        let revision =
            |episode: &Episode| agent.secret.revision(&episode.spec_digest().to_string());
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
        let suite =
            SuiteHead { suite_id: suite_id(suite.values().copied()), episode_count: suite.len() };
        let run_set =
            RunSet::collect(suite.suite_id.clone(), agent.id.clone(), label, revisions, collected);
        Ok(Collection {
            agent_id: agent.id.clone(),
            suite,
            summary: run_set.summary(),
            run_set,
            verdicts,
        })
    }

    fn select(&self, agent: &Agent, aliases: Option<Vec<String>>) -> Result<Suite<'_>, Error> {
        let library = self.aliased(&agent.secret);
        match aliases {
            None => Ok(library),
            Some(aliases) if aliases.is_empty() => {
                Err(invalid("episode_ids", "name at least one episode"))
            }
            Some(aliases) => {
                let pick = |alias: String| {
                    library.get(&alias).map(|&it| (alias, it)).ok_or_else(episode_not_found)
                };
                aliases.into_iter().map(pick).collect()
            }
        }
    }

    async fn latest_runs(
        &self,
        agent: &Agent,
        suite: &Suite<'_>,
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
        suite: &Suite<'_>,
        ids: &[String],
    ) -> Result<Vec<Run>, Error> {
        check_size("run_ids", ids.len())?;
        let (mut runs, mut seen) = (Vec::new(), BTreeSet::new());
        for id in ids {
            let run = if is_id(id) { self.store.run(id).await? } else { None };
            let run = run.filter(|run| run.agent_id == agent.id).ok_or_else(run_not_found)?;
            if self.library.get(&run.episode).is_some()
                && !suite.contains_key(&agent.secret.alias(&run.episode))
            {
                return Err(invalid(
                    "run_ids",
                    format!("{id} is a run of an episode that is not in `episode_ids`"),
                ));
            }
            runs.extend(seen.insert(id).then_some(run));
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
