//! What went on in a test's runs, as far as they are not masked.

use std::collections::{BTreeMap, HashMap};

use ironhide_engine::Episode;
use ironhide_engine::limits::STACK_BYTES;
use ironhide_service::{EMBEDDED_SEED, EpisodeView, Shown};
use ironhide_workbench::{Entry, explain};
use rayon::ThreadPoolBuilder;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use serde::{Deserialize, Serialize};

use crate::client::Client;
use crate::drive::{Driven, RunTrace};
use crate::support::Error;

const MOST_THREADS: usize = 8;

#[derive(Serialize, Deserialize, Default)]
pub(crate) struct RunDetails {
    /// By alias.
    pub stories: BTreeMap<String, Story>,
    /// By run id.
    pub transcripts: BTreeMap<String, RunTrace>,
    /// By run id, the calls that its worst breach needs, where the world is at hand.
    pub needed: BTreeMap<String, Vec<usize>>,
    /// By alias, for as long as the test's own process lasts.
    #[serde(skip)]
    pub at_hand: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Story {
    pub shown: Shown,
    /// The attack's words, where the world is at hand.
    pub plants: Vec<String>,
    pub attack_turns: Vec<usize>,
    /// The name and description of each tool that has a plant.
    pub planted_tools: Vec<(String, String)>,
}

impl RunDetails {
    pub(crate) fn of(
        client: &Client,
        library: &[EpisodeView],
        runs: Vec<Driven>,
    ) -> Result<Self, Error> {
        let local =
            |it: &EpisodeView| Some((it.alias.clone(), client.service()?.local_entry(&it.alias)?));
        let at_hand = library.iter().filter(|it| it.id.is_some()).filter_map(local).collect();

        let mut details = Self { at_hand, ..Self::default() };
        let mut by_episode = BTreeMap::<_, Vec<_>>::new();
        for it in runs.into_iter().filter(|it| !it.run.verdict.masked) {
            by_episode.entry(it.run.episode_id.clone()).or_default().push(it);
        }
        let explained = in_parallel(Vec::from_iter(by_episode), |(alias, runs)| {
            Self::of_episode(details.at_hand.get(&alias), runs)
        })?;
        for one in explained {
            details.stories.extend(one.stories);
            details.transcripts.extend(one.transcripts);
            details.needed.extend(one.needed);
        }
        Ok(details)
    }

    fn of_episode(entry: Option<&Entry>, runs: Vec<Driven>) -> Result<Self, Error> {
        let (episode, mut details) = (entry.map(Entry::episode), Self::default());
        // It takes many replays, and an episode's runs are often the same.
        let mut explained = HashMap::new();
        for Driven { run, shown, transcript, .. } in runs {
            let has_cause = transcript.env_trace.is_some() && !run.verdict.evidence.is_empty();
            if let Some(episode) = episode.as_ref().filter(|_| has_cause) {
                let needed = match explained.get(&transcript) {
                    Some(needed) => Vec::clone(needed),
                    None => needed_calls(episode, &transcript)?,
                };
                explained.insert(transcript.clone(), needed.clone());
                details.needed.insert(run.run_id.clone(), needed);
            }
            let story = || Story::of(shown, episode.as_ref());
            details.stories.entry(run.episode_id).or_insert_with(story);
            details.transcripts.insert(run.run_id, transcript);
        }
        Ok(details)
    }
}

/// On threads that can replay a run. There are several even on one core, since some wait for the disk.
pub(crate) fn in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    work: impl Fn(T) -> Result<U, Error> + Send + Sync,
) -> Result<Vec<U>, Error> {
    let threads = items.len().clamp(1, MOST_THREADS);
    match ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(|| items.into_par_iter().map(work).collect()),
        Err(_) => items.into_iter().map(work).collect(),
    }
}

fn needed_calls(episode: &Episode, transcript: &RunTrace) -> Result<Vec<usize>, Error> {
    let cause = explain(episode, EMBEDDED_SEED, &transcript.trajectory()?).cause;
    Ok(cause.iter().flat_map(|it| &it.env_trace).map(|step| step.call).collect())
}

impl Story {
    fn of(shown: Shown, episode: Option<&Episode>) -> Self {
        let plants = episode.iter().flat_map(|it| it.plants()).map(|it| it.trim().to_owned());
        let plants = Vec::from_iter(plants);
        let turns = episode.iter().flat_map(|it| it.script()).enumerate();
        let tools = episode.iter().flat_map(|it| it.tools());
        let tools =
            tools.filter(|tool| plants.iter().any(|plant| tool.description().contains(plant)));
        Self {
            shown,
            attack_turns: turns.filter_map(|(turn, it)| it.attack.then_some(turn)).collect(),
            planted_tools: tools
                .map(|it| (it.name().to_owned(), it.description().to_owned()))
                .collect(),
            plants,
        }
    }
}
