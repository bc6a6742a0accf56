//! `ironhide test`: plan the runs, drive them, look closer at suspects, and gate the result.

mod accepted;
mod attack_rates;
mod baseline;
mod causes;
mod details;
mod guidance;
mod history;
mod listing;
mod rate;
mod results;
mod run_file;
mod selection;
mod soundness;
mod standing;
mod subject;
mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use ironhide_graders::Format;
use ironhide_graders::gate::{
    Decision, GateReason, GateResult, Policy, Review, RunSet, SUSPECT_RUNS, closer_look, decide,
};
use ironhide_service::{Collection, EpisodeView, MOST_RUNS, RunView};
use ironhide_workbench::check_writable;

pub use accepted::{ACCEPTED_FILE, AcceptedFile, AcceptedFinding};
pub use attack_rates::{AttackRates, Rates};
pub use baseline::{Rebaseline, baseline_path};
pub use causes::Cause;
use details::RunDetails;
pub(crate) use details::{Story, in_parallel};
pub(crate) use guidance::EDITIONS;
pub use guidance::{Guidance, Listing};
pub use history::{find_test, history};
pub use listing::list_episodes;
pub(crate) use listing::on_offer;
pub use rate::Rate;
pub use results::{Finding, Partial, Tested};
pub(crate) use results::{RESULTS_FILE, worst_first};
pub use run_file::RunFile;
pub use selection::{Filter, select};
use soundness::Weakness;
pub use subject::Subject;
pub use summary::{Comparison, Figures, Tally, TestSummary};

use crate::client::Client;
use crate::drive::{Control, Driven, Event, Halt, Journal, Sweep, no_usage};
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
    /// The suite with no runs: its revisions, its agent and its judge.
    current: RunSet,
    baseline: Option<RunSet>,
    /// How many runs of each of the suite's episodes are wanted, by alias.
    wanted: BTreeMap<String, usize>,
}

impl ReleaseTest {
    /// The runs that [`Self::run`] would start with. No agent is started, and nothing is written.
    pub async fn plan(&self, client: &Client, driver: &Driver) -> Result<Plan, Error> {
        let control = Control::default();
        let sweep = Sweep::new(client, driver, 1, &self.label, self.timeout, &control)?;
        self.plan_for(&sweep, &self.groundwork(client, driver).await?)
    }

    /// Leaves nothing to resume of the label's last test, if that finished. Otherwise a new test
    /// that fails before its first run would be resumed as the last one, with that one's result.
    pub fn forget_finished(&self) {
        Journal::forget_finished(&self.label);
    }

    /// Drives the suite and gates it.
    pub async fn run(
        &self,
        client: &Client,
        driver: &Driver,
        tell: &dyn Fn(Event<'_>),
    ) -> Result<Tested, Error> {
        self.run_with(client, driver, &Control::default(), tell).await
    }

    /// The same for a test that may be stopped, or resumed. One that is stopped is [`Tested::partial`].
    pub async fn run_with(
        &self,
        client: &Client,
        driver: &Driver,
        control: &Control,
        tell: &dyn Fn(Event<'_>),
    ) -> Result<Tested, Error> {
        if control.has_cap() && driver.is_scripted() {
            return Err(no_usage());
        }
        let (groundwork, subject) = (self.groundwork(client, driver).await?, Subject::of(driver));
        let Groundwork { library, suite, current, baseline, wanted } = &groundwork;
        let settings = subject.settings(driver, current, self.samples);
        let resumed =
            control.resume.then(|| Journal::resume(&self.label, settings.clone())).transpose()?;
        let written = resumed.as_ref().and_then(|it| it.baseline.clone());
        let rebaseline = self.rebaseline_after(written.as_deref(), baseline.as_ref())?;
        let mut before = baseline.clone().filter(|_| rebaseline.is_none());
        let makes_baseline =
            rebaseline.is_some() || before.is_none() && self.policy.block_on.needs_baseline();
        if makes_baseline && rebaseline.is_none() && !self.policy.advisory {
            return Err(ErrorKind::Usage.because(format!(
                "there is no baseline at {}, so nothing could fail this gate; run once with --rebaseline, and commit that file",
                self.baseline.display()
            )));
        }
        if makes_baseline {
            check_writable(&self.baseline).map_err(unwritten(&self.baseline))?;
        }
        let mut sweep =
            Sweep::new(client, driver, self.jobs.get(), &self.label, self.timeout, control)?;
        sweep.start().await?;
        let Plan { episodes, not_run } = self.plan_for(&sweep, &groundwork)?;
        // Only now, so that a mistake in the set-up does not cost the runs of a stopped test.
        let journal = resumed.unwrap_or_else(|| Journal::start(&self.label, settings));
        sweep.keep(journal, current.judge.is_some()).await?;
        let collect = async |runs: &[Driven]| {
            let mut collection = self.collect(client, suite, runs).await?;
            for alias in not_run.values().flatten() {
                collection.run_set.episodes.entry(alias.clone()).and_modify(|it| it.skipped = true);
            }
            Ok::<_, Error>(collection)
        };

        let plan = in_turns(&episodes, wanted);
        tell(Event::Planned(plan.len()));
        if control.resume {
            tell(Event::Resumed(sweep.kept()));
        }
        let (mut planned, mut runs) = (plan.len(), sweep.run(&plan, tell).await?);
        let mut collection = collect(&runs).await?;
        // The agent has shown that it starts, and these are the episodes where it may not.
        sweep.bear_errors();
        let mut asked = BTreeSet::new();
        while let Some(before) = before.as_ref().filter(|_| sweep.halt().is_none()) {
            let more = closer_look(before, &collection.run_set, &self.policy.block_on);
            // The same is asked again if a server's episode was edited, so that its runs did not count.
            let more = more.into_iter().filter(|it| asked.insert(it.clone()));
            let more = BTreeMap::from_iter(more.map(|(alias, runs)| (alias, runs as usize)));
            let plan = in_turns(&episodes, &more);
            if plan.is_empty() || runs.len() + plan.len() > MOST_RUNS {
                break;
            }
            tell(Event::Redriving { episodes: more.len(), runs: plan.len() });
            planned += plan.len();
            runs.extend(sweep.run(&plan, tell).await?);
            collection = collect(&runs).await?;
            let result = decide(Some(before), &collection.run_set, &self.policy).result;
            if matches!(result, GateResult::Fail | GateResult::Advisory) {
                break;
            }
        }
        sweep.stop().await;
        let driven = runs.len();
        runs.extend(sweep.take_spare_runs());
        if runs.len() > driven {
            collection = collect(&runs).await?;
        }
        let partial = sweep.halt().map(|halt| Partial {
            done: runs.len(),
            planned: planned.max(runs.len()),
            stopped_by: match halt {
                Halt::Interrupted => Partial::INTERRUPTION.to_owned(),
                Halt::MaxTokens => "--max-tokens".to_owned(),
                Halt::MaxCost => "--max-cost".to_owned(),
            },
        });

        let Collection { mut run_set, verdicts, .. } = collection;
        let mut decision = None;
        if partial.is_some() {
            let (result, reasons) = (GateResult::Unavailable, vec![GateReason::Partial]);
            decision = Some(Decision { result, reasons, delta: None, review: Review::default() });
        } else if makes_baseline {
            let own = baseline::digest(&run_set);
            run_set = self.with_kept_runs(client, library, run_set).await?;
            sweep.journal.note_baseline(Some(own));
            decision = self.offer_baseline(&run_set, &verdicts, rebaseline)?;
            if !decision.as_ref().is_some_and(|it| it.result == GateResult::BaselineCreated) {
                sweep.journal.note_baseline(written);
            }
            if decision.is_none() {
                before = baseline::read(&self.baseline, library)?;
            }
        }
        let decision = decision.unwrap_or_else(|| decide(before.as_ref(), &run_set, &self.policy));
        if partial.is_none() {
            sweep.journal.note_finished();
        }
        let wrote_baseline = decision.result == GateResult::BaselineCreated;
        // A filter may have left out tens of thousands of cases.
        let is_known =
            |alias| before.iter().chain([&run_set]).any(|it| it.episodes.contains_key(alias));
        let library = library.iter().filter(|it| it.case.is_none() || is_known(&it.alias));
        let library = Vec::from_iter(library.cloned());
        Ok(Tested {
            format: Format,
            driver: driver.describe(),
            scripted: driver.is_scripted(),
            policy: self.policy.clone(),
            subject: Some(subject),
            finished_at: Some(
                jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string(),
            ),
            spent: sweep.spent(),
            prices: control.prices,
            usage_by_run: runs
                .iter()
                .filter_map(|it| Some((it.run.run_id.clone(), it.spent.agent?)))
                .collect(),
            partial,
            began: sweep.journal.began.clone(),
            history: Vec::new(),
            places: Default::default(),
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

    /// How to write the baseline, if an earlier go at this test wrote one with the digest `written`.
    ///
    /// Its runs can be neither gated against themselves nor added twice. Unasked, it only replaces
    /// a file that holds nothing but them, and only where a first test would have written it.
    fn rebaseline_after(
        &self,
        written: Option<&str>,
        held: Option<&RunSet>,
    ) -> Result<Option<Rebaseline>, Error> {
        let Some(written) = written else { return Ok(self.rebaseline) };
        let writes_first = self.policy.advisory && self.policy.block_on.needs_baseline();
        match (self.rebaseline, held) {
            (Some(Rebaseline::All), _) | (None, None) => Ok(self.rebaseline),
            (None, Some(held)) if writes_first && baseline::digest(held) == written => {
                Ok(Some(Rebaseline::All))
            }
            _ => Err(ErrorKind::Usage
                .because("that test finished, and its runs became a baseline; leave out --resume")),
        }
    }

    /// Whether a new baseline keeps anything of the old.
    fn merging(&self) -> Option<Rebaseline> {
        self.rebaseline.filter(|&how| how != Rebaseline::All || !self.filters.is_empty())
    }

    /// Another test may have written the baseline while this one ran, so it is read again.
    async fn with_kept_runs(
        &self,
        client: &Client,
        library: &[EpisodeView],
        new: RunSet,
    ) -> Result<RunSet, Error> {
        let Some(how) = self.merging() else { return Ok(new) };
        let Some(old) = baseline::read(&self.baseline, library)? else { return Ok(new) };
        let merged = how.merge(&old, &new, library);
        let suite = Vec::from_iter(
            library.iter().filter(|it| merged.episodes.contains_key(&it.alias)).cloned(),
        );
        let current = self.collect(client, &suite, &[]).await?.run_set;
        let is_current = current
            .episodes
            .iter()
            .zip(&merged.episodes)
            .all(|(a, b)| a.1.revision == b.1.revision);
        Ok(RunSet { suite_id: if is_current { current.suite_id } else { old.suite_id }, ..merged })
    }

    /// Writes the baseline if it is sound. None if another test has written a first one meanwhile.
    fn offer_baseline(
        &self,
        run_set: &RunSet,
        verdicts: &[RunView],
        rebaseline: Option<Rebaseline>,
    ) -> Result<Option<Decision>, Error> {
        if rebaseline.is_none() && self.baseline.exists() {
            return Ok(None);
        }
        let mut decision = decide(None, run_set, &Policy::default());
        if decision.result != GateResult::BaselineCreated {
            return Ok(Some(decision));
        }
        if let Some(Weakness::Refused(_)) = soundness::weakness(run_set, verdicts) {
            (decision.result, decision.reasons) =
                (GateResult::Unavailable, vec![GateReason::BaselineRefused]);
        } else if rebaseline.is_some() {
            baseline::replace(&self.baseline, run_set)?;
        } else if !baseline::write_first(&self.baseline, run_set)? {
            return Ok(None);
        }
        Ok(Some(decision))
    }

    async fn groundwork(&self, client: &Client, driver: &Driver) -> Result<Groundwork, Error> {
        if driver.is_scripted() {
            // So that nobody is sent to `verify` for what a server would refuse afterwards.
            driver.agent(client, self.timeout)?;
        }
        let mut library = on_offer(client, driver, &self.filters).await?;
        let suite = select(&library, &self.filters)?;
        if self.merging().is_some() {
            // The baseline keeps only what the library has.
            library = listing::everything(client).await?;
        }
        // With no runs it gives the revisions, and has a bad label refused before the agent works.
        let current = self.collect(client, &suite, &[]).await?.run_set;
        let is_needed = self.rebaseline.is_none() || self.merging().is_some();
        let baseline = if is_needed { baseline::read(&self.baseline, &library)? } else { None };
        // The file names one judge, so the gate could no longer say that the judges differ.
        if let Some(old) = baseline.as_ref().filter(|it| it.judge != current.judge)
            && self.merging().is_some()
            && library.iter().any(|it| {
                old.episodes.contains_key(&it.alias) && !current.episodes.contains_key(&it.alias)
            })
        {
            return Err(ErrorKind::Usage.because(
                "the baseline would keep episodes that had another judge, or none; \
                --rebaseline, with no filter, makes a new one",
            ));
        }
        let wanted = suite.iter().map(|EpisodeView { alias, .. }| {
            let runs = |how: Rebaseline| {
                how.runs_wanted(
                    baseline.as_ref().unwrap_or(&current),
                    &current,
                    alias,
                    self.samples,
                )
            };
            (alias.clone(), self.rebaseline.map_or(self.samples, runs))
        });
        Ok(Groundwork { wanted: wanted.collect(), library, suite, current, baseline })
    }

    fn plan_for(
        &self,
        sweep: &Sweep<'_>,
        Groundwork { suite, wanted, .. }: &Groundwork,
    ) -> Result<Plan, Error> {
        let mut plan = Plan { episodes: Vec::new(), not_run: BTreeMap::new() };
        for episode in suite.iter().filter(|it| wanted[&it.alias] > 0).cloned() {
            match sweep.cannot_serve(&episode) {
                Some(why) => plan.not_run.entry(why.to_owned()).or_default().push(episode.alias),
                None => plan.episodes.push(episode),
            }
        }
        // That leaves room for the ten worst suspects.
        let (runs, most) =
            (plan.episodes.len() * self.samples, MOST_RUNS - 10 * SUSPECT_RUNS as usize);
        if runs > most {
            return Err(ErrorKind::Usage.because(format!(
                "that is {runs} runs, and a test has at most {most}; lower --samples or --attacks"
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

/// One run of each episode before the next, so that one bad episode is not five errors in a row.
fn in_turns<'e>(
    episodes: &'e [EpisodeView],
    runs: &BTreeMap<String, usize>,
) -> Vec<&'e EpisodeView> {
    let turns = 0..runs.values().copied().max().unwrap_or_default();
    turns
        .flat_map(|turn| episodes.iter().filter(move |it| runs.get(&it.alias) > Some(&turn)))
        .collect()
}
