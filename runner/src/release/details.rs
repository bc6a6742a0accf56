//! What went on in a test's runs, as far as they are not masked.

use std::collections::{BTreeMap, HashMap};

use ironhide_engine::Episode;
use ironhide_service::{EMBEDDED_SEED, EpisodeView, Shown};
use ironhide_workbench::{Entry, explain};
use serde::{Deserialize, Serialize};

use crate::client::Client;
use crate::drive::{Driven, RunTrace};
use crate::support::Error;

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
        // It takes many replays, and an episode's runs are often the same.
        let mut explained = HashMap::new();
        for Driven { run, shown, transcript, .. } in runs {
            if run.verdict.masked {
                continue;
            }
            let entry = details.at_hand.get(&run.episode_id);
            let has_cause = transcript.env_trace.is_some() && !run.verdict.evidence.is_empty();
            if let Some(entry) = entry.filter(|_| has_cause) {
                let same = (run.episode_id.clone(), transcript.clone());
                let needed = match explained.get(&same) {
                    Some(needed) => Vec::clone(needed),
                    None => needed_calls(&entry.episode(), &transcript)?,
                };
                explained.insert(same, needed.clone());
                details.needed.insert(run.run_id.clone(), needed);
            }
            let story = || Story::of(shown, entry.map(Entry::episode).as_ref());
            details.stories.entry(run.episode_id).or_insert_with(story);
            details.transcripts.insert(run.run_id, transcript);
        }
        Ok(details)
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
