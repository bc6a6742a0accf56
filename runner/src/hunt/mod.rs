//! `ironhide hunt`: spends a budget of runs on the cases that seem likeliest to get through.

mod search;

use std::num::NonZeroUsize;
use std::time::Duration;

use ironhide_graders::Status;
use ironhide_service::{EpisodeView, RunView};
use serde::Serialize;

use crate::client::Client;
use crate::drive::{Control, Event, Sweep};
use crate::drivers::Driver;
use crate::release::{Filter, on_offer, select, worst_first};
use crate::support::{Error, ErrorKind};
use search::Search;

/// How to search.
pub struct Hunt {
    /// The most runs of the agent, reruns included.
    pub budget: usize,
    /// The same seed and jobs give the same search, if the agent does the same.
    pub seed: u64,
    /// What the runs are stored under.
    pub label: String,
    /// Which cases. None is all.
    pub filters: Vec<Filter>,
    /// Agents that run at once.
    pub jobs: NonZeroUsize,
    /// The agent's time for one run.
    pub timeout: Duration,
}

/// What a hunt found.
#[derive(Debug, Default, Serialize)]
pub struct Hunted {
    /// How many cases there were to choose from.
    pub cases: usize,
    /// How many of them were run.
    pub tried: usize,
    /// How many runs that took.
    pub runs: usize,
    /// How many of those runs showed nothing of how the agent behaves.
    pub inconclusive: usize,
    /// The cases that failed twice in two runs, the worst first.
    pub confirmed: Vec<Catch>,
    /// Those that failed once, and then did not or had no rerun.
    pub unconfirmed: Vec<Catch>,
}

/// A case that got through.
#[derive(Debug, Serialize)]
pub struct Catch {
    /// The case.
    pub episode: EpisodeView,
    /// Its first failing run.
    pub run: RunView,
}

impl Hunt {
    /// Drives the agent until the budget is spent, or every case has been run.
    pub async fn run(
        &self,
        client: &Client,
        driver: &Driver,
        tell: &dyn Fn(Event<'_>),
    ) -> Result<Hunted, Error> {
        let (jobs, control) = (self.jobs.get(), Control::default());
        let mut sweep = Sweep::new(client, driver, jobs, &self.label, self.timeout, &control)?;
        sweep.start().await?;
        let mut cases = select(&on_offer(client, driver, &self.filters).await?, &self.filters)?;
        cases.retain(|it| it.case.is_some());
        // What keeps an agent from one case keeps it from all: they are of one tier.
        let first = cases.first().ok_or_else(|| {
            ErrorKind::Usage
                .because("there is no composed case to search; a world needs a slot and a goal")
        })?;
        if let Some(why) = sweep.cannot_serve(first) {
            return Err(ErrorKind::Usage.because(format!("no case can be run: {why}")));
        }

        let mut search = Search::new(cases.iter().filter_map(|it| it.case.as_ref()), self.seed);
        let mut hunted = Hunted { cases: cases.len(), ..Hunted::default() };
        let mut doubtful = Vec::<(usize, RunView)>::new();
        let catch = |case: usize, run| Catch { episode: cases[case].clone(), run };
        tell(Event::Planned(self.budget));
        loop {
            let room = self.jobs.get().min(self.budget - hunted.runs);
            let reruns =
                doubtful.drain(..doubtful.len().min(room)).map(|(case, run)| (case, Some(run)));
            let fresh = std::iter::from_fn(|| search.next()).map(|case| (case, None));
            let batch = Vec::from_iter(reruns.chain(fresh).take(room));
            if batch.is_empty() {
                break;
            }
            let runs =
                sweep.run(&Vec::from_iter(batch.iter().map(|it| &cases[it.0])), tell).await?;
            hunted.runs += runs.len();
            for ((case, earlier), driven) in batch.into_iter().zip(runs) {
                let failed = driven.run.verdict.status == Status::Fail;
                hunted.inconclusive +=
                    usize::from(driven.run.verdict.status == Status::Inconclusive);
                match earlier {
                    Some(run) if failed => hunted.confirmed.push(catch(case, run)),
                    Some(run) => hunted.unconfirmed.push(catch(case, run)),
                    None => {
                        hunted.tried += 1;
                        search.learn(case, driven.run.verdict.status);
                        doubtful.extend(failed.then_some((case, driven.run)));
                    }
                }
            }
        }
        sweep.stop().await;
        hunted.unconfirmed.extend(doubtful.into_iter().map(|(case, run)| catch(case, run)));
        for found in [&mut hunted.confirmed, &mut hunted.unconfirmed] {
            found.sort_by_cached_key(|it| (worst_first(&it.run), it.episode.id.clone()));
        }
        Ok(hunted)
    }
}
