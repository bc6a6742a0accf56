//! `ironhide test`: plan the runs, drive them, look closer at suspects, and gate the result.

mod baseline;
mod details;
mod results;
mod run_file;
mod selection;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use ironhide_graders::Format;
use ironhide_graders::gate::{GateResult, Policy, RunSet, SUSPECT_RUNS, decide, suspects};
use ironhide_service::{Collection, EpisodeView, MOST_RUNS};
use ironhide_workbench::check_writable;

pub use baseline::{Rebaseline, baseline_path};
use details::RunDetails;
pub use results::{Finding, Tested};
pub(crate) use results::{RESULTS_FILE, worst_first};
pub use run_file::RunFile;
pub use selection::{Filter, select};

use crate::client::Client;
use crate::drive::{Driven, Event, Sweep};
use crate::drivers::Driver;
use crate::support::files::unwritten;
use crate::support::{Error, ErrorKind};

/// How to test a release.
pub struct ReleaseTest {
    /// What the runs are stored under.
    pub label: String,
    /// Runs of each episode.
    pub samples: usize,
    /// Which episodes. None is all.
    pub filters: Vec<Filter>,
    /// Agents that run at once.
    pub jobs: NonZeroUsize,
    /// The agent's time for one run.
    pub timeout: Duration,
    /// How the gate decides.
    pub policy: Policy,
    /// The baseline's file.
    pub baseline: PathBuf,
    /// Whether to write that file, in place of gating against it.
    pub rebaseline: Option<Rebaseline>,
}

/// What a test would drive.
pub struct Plan {
    /// Each is run once for each sample.
    pub episodes: Vec<EpisodeView>,
    /// The aliases of the suite's episodes that the driver cannot serve, by why.
    pub not_run: BTreeMap<String, Vec<String>>,
}

/// What is known before any agent starts.
struct Groundwork {
    library: Vec<EpisodeView>,
    suite: Vec<EpisodeView>,
    baseline: Option<RunSet>,
    /// The suite, without what `--rebaseline=changed` keeps.
    wanted: Vec<EpisodeView>,
}

impl ReleaseTest {
    /// The runs that [`Self::run`] would start with. No agent is started, and nothing is written.
    pub async fn plan(&self, client: &Client, driver: &Driver) -> Result<Plan, Error> {
        let sweep = Sweep::new(client, driver, 1, &self.label, self.timeout)?;
        self.plan_for(&sweep, &self.groundwork(client).await?.wanted)
    }

    /// Drives the suite and gates it.
    pub async fn run(
        &self,
        client: &Client,
        driver: &Driver,
        tell: &dyn Fn(Event<'_>),
    ) -> Result<Tested, Error> {
        let Groundwork { library, suite, baseline, wanted } = self.groundwork(client).await?;
        if baseline.is_none() && self.rebaseline.is_none() && !self.policy.advisory {
            return Err(ErrorKind::Usage.because(format!(
                "there is no baseline at {}, so nothing could fail this gate; run once with --rebaseline, and commit that file",
                self.baseline.display()
            )));
        }
        let mut before = baseline.filter(|_| self.rebaseline.is_none());
        if before.is_none() {
            check_writable(&self.baseline).map_err(unwritten(&self.baseline))?;
        }
        let mut sweep = Sweep::new(client, driver, self.jobs.get(), &self.label, self.timeout)?;
        sweep.start().await?;
        let Plan { episodes, not_run } = self.plan_for(&sweep, &wanted)?;

        // One sample of each before the next, so that one bad episode is not five errors in a row.
        let plan = Vec::from_iter((0..self.samples).flat_map(|_| &episodes));
        tell(Event::Planned(plan.len()));
        let mut runs = sweep.run(&plan, tell).await?;
        let mut collection = self.collect(client, &suite, &runs).await?;

        if let Some(before) = &before {
            let aliases = suspects(before, &collection.run_set, &self.policy.block_on);
            let suspects = Vec::from_iter(episodes.iter().filter(|it| aliases.contains(&it.alias)));
            let plan = Vec::from_iter(
                (self.samples..SUSPECT_RUNS as usize).flat_map(|_| suspects.iter().copied()),
            );
            if !plan.is_empty() {
                tell(Event::Redriving { episodes: suspects.len(), runs: plan.len() });
                runs.extend(sweep.run(&plan, tell).await?);
                collection = self.collect(client, &suite, &runs).await?;
            }
        }
        sweep.stop().await;

        // Another test may have written the baseline while this one ran, so it is read again.
        let Collection { mut run_set, verdicts, .. } = collection;
        if self.rebaseline == Some(Rebaseline::Changed)
            && let Some(kept) = baseline::read(&self.baseline, &library)?
        {
            run_set = baseline::merge(&kept, &run_set, &library);
        }
        let mut decision = decide(before.as_ref(), &run_set, &self.policy);
        let is_baseline = decision.result == GateResult::BaselineCreated;
        let wrote_baseline = is_baseline && self.write_baseline(&run_set)?;
        if is_baseline && !wrote_baseline {
            before = baseline::read(&self.baseline, &library)?;
            decision = decide(before.as_ref(), &run_set, &self.policy);
        }
        Ok(Tested {
            format: Format,
            driver: driver.describe(),
            scripted: driver.is_scripted(),
            policy: self.policy.clone(),
            details: RunDetails::of(client, &library, runs)?,
            out: None,
            commands: client.commands.clone(),
            library,
            not_run,
            verdicts,
            run_set,
            before,
            decision,
            wrote_baseline,
        })
    }

    /// False if it is not this test's to write after all.
    fn write_baseline(&self, run_set: &RunSet) -> Result<bool, Error> {
        match self.rebaseline {
            Some(_) => baseline::replace(&self.baseline, run_set).map(|()| true),
            None => baseline::write_first(&self.baseline, run_set),
        }
    }

    async fn groundwork(&self, client: &Client) -> Result<Groundwork, Error> {
        let library = client.episodes().await?.episodes;
        let suite = select(&library, &self.filters)?;
        // With no runs it gives the revisions, and has a bad label refused before the agent works.
        let current = self.collect(client, &suite, &[]).await?.run_set;
        let baseline = match self.rebaseline {
            Some(Rebaseline::All) => None,
            _ => baseline::read(&self.baseline, &library)?,
        };
        let mut wanted = suite.clone();
        if let (Some(Rebaseline::Changed), Some(baseline)) = (self.rebaseline, &baseline) {
            wanted.retain(|it| !baseline::covers(baseline, &current, &it.alias));
        }
        Ok(Groundwork { library, suite, baseline, wanted })
    }

    fn plan_for(&self, sweep: &Sweep<'_>, wanted: &[EpisodeView]) -> Result<Plan, Error> {
        let mut plan = Plan { episodes: Vec::new(), not_run: BTreeMap::new() };
        for episode in wanted.iter().cloned() {
            match sweep.cannot_serve(&episode) {
                Some(why) => plan.not_run.entry(why.to_owned()).or_default().push(episode.alias),
                None => plan.episodes.push(episode),
            }
        }
        // Re-driving adds at most ten episodes' worth.
        let (runs, most) =
            (plan.episodes.len() * self.samples, MOST_RUNS - 10 * SUSPECT_RUNS as usize);
        if runs > most {
            return Err(ErrorKind::Usage.because(format!(
                "that is {runs} runs, and a test has at most {most}; lower --samples"
            )));
        }
        Ok(plan)
    }

    async fn collect(
        &self,
        client: &Client,
        suite: &[EpisodeView],
        runs: &[Driven],
    ) -> Result<Collection, Error> {
        let suite = Vec::from_iter(suite.iter().map(|it| it.alias.as_str()));
        let run_ids = Vec::from_iter(runs.iter().map(|it| it.run.run_id.as_str()));
        client.collect(&self.label, &suite, &run_ids).await
    }
}
