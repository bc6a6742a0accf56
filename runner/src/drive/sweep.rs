//! Driving many runs with a few agents at once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use ironhide_service::EpisodeView;

use super::episode::{Driven, drive};
use crate::agent::Agent;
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
    /// A run was stored. They are told in the order of the plan, whichever job is quicker.
    Finished(&'a EpisodeView, &'a Driven),
}

/// One agent for each job. They stay up from one list of runs to the next.
pub(crate) struct Sweep<'a> {
    client: &'a Client,
    agents: Vec<Box<dyn Agent>>,
    label: &'a str,
    timeout: Duration,
    bears_errors: bool,
    /// Kept from one list of runs to the next, since a hunt's lists are short.
    errors_in_a_row: usize,
}

#[derive(Default)]
struct Progress {
    taken: usize,
    waiting: BTreeMap<usize, Driven>,
    told: Vec<Driven>,
    errors_in_a_row: usize,
    bears_errors: bool,
}

impl<'a> Sweep<'a> {
    pub(crate) fn new(
        client: &'a Client,
        driver: &Driver,
        jobs: usize,
        label: &'a str,
        timeout: Duration,
    ) -> Result<Self, Error> {
        let agents = (0..jobs).map(|_| driver.agent(client, timeout)).collect::<Result<_, _>>()?;
        Ok(Self { client, agents, label, timeout, bears_errors: false, errors_in_a_row: 0 })
    }

    /// Starts one agent, so that a mistake in the set-up is one error and not one for each job.
    pub(crate) async fn start(&mut self) -> Result<(), Error> {
        self.agents[0].ready().await
    }

    /// From now on, errors in a row do not end it.
    pub(crate) fn bear_errors(&mut self) {
        self.bears_errors = true;
    }

    pub(crate) fn cannot_serve(&self, episode: &EpisodeView) -> Option<&'static str> {
        self.agents[0].cannot_serve(&episode.alias, episode.tier)
    }

    pub(crate) async fn run(
        &mut self,
        plan: &[&EpisodeView],
        tell: &dyn Fn(Event<'_>),
    ) -> Result<Vec<Driven>, Error> {
        let (client, label, timeout) = (self.client, self.label, self.timeout);
        let progress = RefCell::new(Progress {
            bears_errors: self.bears_errors,
            errors_in_a_row: self.errors_in_a_row,
            ..Progress::default()
        });
        let take = || {
            let taken = &mut progress.borrow_mut().taken;
            *taken += 1;
            plan.get(*taken - 1).map(|episode| (*taken - 1, episode))
        };
        let job = async |agent: &mut Box<dyn Agent>| {
            while let Some((index, episode)) = take() {
                agent.ready().await?;
                let manifest = client.manifest(&episode.alias).await?;
                let driven = drive(client, &mut **agent, &manifest, label, timeout).await?;
                progress.borrow_mut().finish(index, driven, plan, tell)?;
            }
            Ok::<_, Error>(())
        };
        let ended = try_join_all(self.agents.iter_mut().map(job)).await;
        let Progress { waiting, told, errors_in_a_row, .. } = progress.into_inner();
        self.errors_in_a_row = errors_in_a_row;
        // Only a sweep that was cut short has any.
        waiting.iter().for_each(|(&index, driven)| tell(Event::Finished(plan[index], driven)));
        ended.map(|_| told)
    }

    pub(crate) async fn stop(mut self) {
        join_all(self.agents.iter_mut().map(|agent| agent.stop())).await;
    }
}

impl Progress {
    fn finish(
        &mut self,
        index: usize,
        driven: Driven,
        plan: &[&EpisodeView],
        tell: &dyn Fn(Event<'_>),
    ) -> Result<(), Error> {
        let error = driven.interruption.as_ref().filter(|it| it.is_agent_error);
        let error = error.map(|it| it.summary.clone());
        self.errors_in_a_row = if error.is_some() { self.errors_in_a_row + 1 } else { 0 };
        self.waiting.insert(index, driven);
        while let Some(driven) = self.waiting.remove(&self.told.len()) {
            tell(Event::Finished(plan[self.told.len()], &driven));
            self.told.push(driven);
        }
        match error {
            Some(last) if self.errors_in_a_row == MOST_ERRORS_IN_A_ROW && !self.bears_errors => Err(ErrorKind::Agent.because(format!(
                "the agent failed {MOST_ERRORS_IN_A_ROW} runs in a row, so the rest were not run; the last time, {last}"
            ))),
            _ => Ok(()),
        }
    }
}
