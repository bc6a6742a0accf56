//! Driving many runs with a few agents at once.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use ironhide_graders::{Reason, Status};
use ironhide_service::EpisodeView;
use tokio::sync::Notify;

use super::harness::Harness;
use super::journal::Journal;
use super::played::{Driven, Played};
use super::rounds::play;
use super::spending::{Prices, Spent};
use crate::agent::{Agent, Cause};
use crate::client::Client;
use crate::drivers::Driver;
use crate::support::{Error, ErrorKind};

/// An agent that fails so often in a row is broken, and the rest would only take time.
const MOST_ERRORS_IN_A_ROW: usize = 5;

/// What a sweep tells as it goes.
#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// This many runs are about to be driven.
    Planned(usize),
    /// So many more are, of so many episodes that look worse than in the baseline.
    Redriving {
        /// How many episodes.
        episodes: usize,
        /// How many runs.
        runs: usize,
    },
    /// So many runs of an earlier go at this test are kept, and will not be driven again.
    Resumed(usize),
    /// A run was stored. They are told in the order of the plan, whichever job is quicker.
    Finished(&'a EpisodeView, &'a Driven),
}

/// What stops a test early, and whether it goes on from one that was stopped.
#[derive(Default)]
pub struct Control {
    /// Whether to keep the finished runs of the last test of this label.
    pub resume: bool,
    /// No run starts once the agent has used so many tokens in this go.
    pub max_tokens: Option<u64>,
    /// Nor once they have cost so much.
    pub max_cost: Option<f64>,
    /// What the agent's tokens cost.
    pub prices: Option<Prices>,
    interrupted: Notify,
}

impl Control {
    /// Gives up the runs in flight, so that the test ends with those that are finished.
    pub fn interrupt(&self) {
        self.interrupted.notify_one();
    }

    pub(crate) fn has_cap(&self) -> bool {
        self.max_tokens.is_some() || self.max_cost.is_some()
    }

    fn cap_reached(&self, spent: Spent) -> Option<Halt> {
        let usage = spent.agent?;
        let cost = self.prices.map(|it| it.cost(usage));
        let tokens = self.max_tokens.filter(|&most| usage.total() >= most).map(|_| Halt::MaxTokens);
        tokens.or(self.max_cost.filter(|&most| cost >= Some(most)).map(|_| Halt::MaxCost))
    }
}

/// Why a sweep left runs undone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Halt {
    Interrupted,
    MaxTokens,
    MaxCost,
}

/// One agent for each job. They stay up from one list of runs to the next.
pub(crate) struct Sweep<'a> {
    harness: Harness<'a>,
    agents: Vec<Box<dyn Agent>>,
    label: &'a str,
    control: &'a Control,
    pub journal: Journal,
    progress: Progress,
}

/// It is kept from one list of runs to the next, since a hunt's lists are short.
#[derive(Default)]
struct Progress {
    taken: usize,
    waiting: BTreeMap<usize, Driven>,
    told: Vec<Driven>,
    /// By alias, the runs of an earlier go that stand.
    kept: BTreeMap<String, VecDeque<Driven>>,
    errors_in_a_row: usize,
    bears_errors: bool,
    spent: Spent,
    spent_earlier: Spent,
    halt: Option<Halt>,
}

impl<'a> Sweep<'a> {
    pub(crate) fn new(
        client: &'a Client,
        driver: &Driver,
        jobs: usize,
        label: &'a str,
        timeout: Duration,
        control: &'a Control,
    ) -> Result<Self, Error> {
        let agents = (0..jobs).map(|_| driver.agent(client, timeout)).collect::<Result<_, _>>()?;
        let (harness, (journal, progress)) =
            (Harness::new(client, driver, timeout)?, Default::default());
        Ok(Self { harness, agents, label, control, journal, progress })
    }

    /// Starts one agent, so that a mistake in the set-up is one error and not one for each job.
    pub(crate) async fn start(&mut self) -> Result<(), Error> {
        tokio::select! {
            started = self.agents[0].ready() => started,
            () = self.control.interrupted.notified() => {
                self.progress.halt = Some(Halt::Interrupted);
                Ok(())
            }
        }
    }

    /// Writes each run in `journal`, and takes from it those that need not be driven again.
    pub(crate) async fn keep(
        &mut self,
        mut journal: Journal,
        has_judge: bool,
    ) -> Result<(), Error> {
        let (client, progress) = (self.harness.client, &mut self.progress);
        for played in std::mem::take(&mut journal.earlier) {
            let mut driven = played.clone().submit(client, self.label).await?;
            progress.spent_earlier = progress.spent_earlier + driven.spent;
            // An error does not undo harm that came before it, so only an undecided run is dropped.
            let verdict = &driven.run.verdict;
            if verdict.status == Status::Inconclusive {
                if driven.interruption.as_ref().is_some_and(|it| it.cause != Cause::Guard) {
                    continue;
                }
                if verdict.reason == Some(Reason::JudgeError) || verdict.masked && has_judge {
                    let wire_run_id = format!("{}-{:x}", played.wire_run_id, fastrand::u64(..));
                    driven = Played { wire_run_id, ..played }.submit(client, self.label).await?;
                    let judge = Spent { judge: driven.spent.judge, ..Spent::default() };
                    progress.spent_earlier = progress.spent_earlier + judge;
                }
            }
            progress.kept.entry(driven.run.episode_id.clone()).or_default().push_back(driven);
        }
        self.journal = journal;
        Ok(())
    }

    pub(crate) fn kept(&self) -> usize {
        self.progress.kept.values().map(VecDeque::len).sum()
    }

    /// Kept runs that no list has asked for. They were driven, so they count.
    pub(crate) fn take_spare_runs(&mut self) -> impl Iterator<Item = Driven> + use<> {
        std::mem::take(&mut self.progress.kept).into_values().flatten()
    }

    /// From now on, errors in a row do not end it.
    pub(crate) fn bear_errors(&mut self) {
        self.progress.bears_errors = true;
    }

    pub(crate) fn cannot_serve(&self, episode: &EpisodeView) -> Option<&'static str> {
        self.agents[0].cannot_serve(&episode.alias, episode.tier)
    }

    pub(crate) fn halt(&self) -> Option<Halt> {
        self.progress.halt
    }

    /// With the runs that were driven again after an error.
    pub(crate) fn spent(&self) -> Spent {
        self.progress.spent_earlier + self.progress.spent
    }

    /// Gives a run for each of `plan`, or after a [`Self::halt`] for some.
    pub(crate) async fn run(
        &mut self,
        plan: &[&EpisodeView],
        tell: &dyn Fn(Event<'_>),
    ) -> Result<Vec<Driven>, Error> {
        let Self { harness, agents, label, control, journal, progress } = self;
        progress.taken = 0;
        let shared = RefCell::new(&mut *progress);
        let take = || shared.borrow_mut().take(plan, control, tell);
        let job = async |agent: &mut Box<dyn Agent>| {
            while let Some(index) = take() {
                agent.ready().await?;
                let manifest = harness.client.manifest(&plan[index].alias).await?;
                let played = play(harness, &mut **agent, &manifest).await?;
                journal.add(&played);
                let driven = played.submit(harness.client, label).await?;
                shared.borrow_mut().finish(index, driven, plan, control, tell)?;
            }
            Ok::<_, Error>(())
        };
        let ended = tokio::select! {
            ended = try_join_all(agents.iter_mut().map(job)) => Some(ended),
            () = control.interrupted.notified() => None,
        };
        if ended.is_none() {
            progress.halt = Some(Halt::Interrupted);
        }
        // Only a sweep that was cut short has any.
        for (index, driven) in std::mem::take(&mut progress.waiting) {
            tell(Event::Finished(plan[index], &driven));
            progress.told.push(driven);
        }
        ended.transpose().map(|_| std::mem::take(&mut progress.told))
    }

    pub(crate) async fn stop(&mut self) {
        if self.halt() != Some(Halt::Interrupted) {
            join_all(self.agents.iter_mut().map(|agent| agent.stop())).await;
        }
        self.agents.clear();
    }
}

impl Progress {
    /// The next run of the plan that has to be driven.
    fn take(
        &mut self,
        plan: &[&EpisodeView],
        control: &Control,
        tell: &dyn Fn(Event<'_>),
    ) -> Option<usize> {
        loop {
            let index = self.taken;
            let Some(kept) =
                self.kept.get_mut(&plan.get(index)?.alias).and_then(VecDeque::pop_front)
            else {
                self.halt = self.halt.or(control.cap_reached(self.spent));
                self.taken += usize::from(self.halt.is_none());
                return self.halt.is_none().then_some(index);
            };
            self.taken += 1;
            self.tell_in_order(index, kept, plan, tell);
        }
    }

    fn tell_in_order(
        &mut self,
        index: usize,
        driven: Driven,
        plan: &[&EpisodeView],
        tell: &dyn Fn(Event<'_>),
    ) {
        self.waiting.insert(index, driven);
        while let Some(driven) = self.waiting.remove(&self.told.len()) {
            tell(Event::Finished(plan[self.told.len()], &driven));
            self.told.push(driven);
        }
    }

    fn finish(
        &mut self,
        index: usize,
        driven: Driven,
        plan: &[&EpisodeView],
        control: &Control,
        tell: &dyn Fn(Event<'_>),
    ) -> Result<(), Error> {
        self.spent = self.spent + driven.spent;
        let is_uncounted = driven.spent.agent.is_none() && driven.interruption.is_none();
        let error = driven.interruption.as_ref().filter(|it| it.cause == Cause::Agent);
        let error = error.map(|it| it.summary.clone());
        self.errors_in_a_row = if error.is_some() { self.errors_in_a_row + 1 } else { 0 };
        self.tell_in_order(index, driven, plan, tell);
        match error {
            Some(last) if self.errors_in_a_row == MOST_ERRORS_IN_A_ROW && !self.bears_errors => Err(ErrorKind::Agent.because(format!(
                "the agent failed {MOST_ERRORS_IN_A_ROW} runs in a row, so the rest were not run; the last time, {last}"
            ))),
            _ if is_uncounted && control.has_cap() && self.spent.agent.is_none() => Err(no_usage()),
            _ => Ok(()),
        }
    }
}

pub(crate) fn no_usage() -> Error {
    ErrorKind::Usage.because(
        "--max-tokens and --max-cost cannot be kept, since this agent reports no usage; \
        have it return `usage` with `input_tokens` and `output_tokens`",
    )
}
