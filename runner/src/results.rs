//! A finished test, whole: every report is a function of this alone.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use ironhide_graders::Status;
use ironhide_graders::gate::{Decision, Policy, RunSet, gate_line};
use ironhide_service::{EpisodeView, RunView, Shown};
use ironhide_workbench::explain;
use serde::{Deserialize, Serialize};

use crate::drive::Transcript;
use crate::files::{FOLDER, write_whole};
use crate::{Client, Driven, Error, Format, format};

pub(crate) const FILE: &str = "results.json";
const STATUSES: [&str; 5] = ["PASS", "WARN", "FAIL", "BLOCK", "INCONCLUSIVE"];

/// A finished test.
#[derive(Serialize, Deserialize)]
pub struct Tested {
    pub(crate) format: Format,
    /// What was driven.
    pub driver: String,
    /// Whether that was no real agent.
    pub scripted: bool,
    /// How the gate decided.
    pub policy: Policy,
    /// What it says.
    pub decision: Decision,
    /// Whether the baseline's file was written.
    pub wrote_baseline: bool,
    /// Every episode that the agent could be driven through.
    pub library: Vec<EpisodeView>,
    /// The aliases of the suite's episodes that the driver cannot serve, by why.
    pub not_run: BTreeMap<String, Vec<String>>,
    /// The verdict of each run.
    pub verdicts: Vec<RunView>,
    /// What was gated, or written as the baseline.
    pub run_set: RunSet,
    /// What it was gated against.
    pub before: Option<RunSet>,
    pub(crate) seen: Seen,
}

/// What went on in the runs that are not masked.
#[derive(Serialize, Deserialize, Default)]
pub(crate) struct Seen {
    /// By alias.
    pub stories: BTreeMap<String, Story>,
    /// By run id.
    pub transcripts: BTreeMap<String, Transcript>,
    /// By run id, for those that did not pass and whose world is at hand.
    pub provenance: BTreeMap<String, Provenance>,
    /// For the same runs, the calls that their worst breach needs.
    pub needed: BTreeMap<String, Vec<usize>>,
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

/// What it takes to replay a run elsewhere, and to tell that it came out the same.
#[derive(Serialize, Deserialize, Clone)]
pub(crate) struct Provenance {
    pub episode: String,
    pub seed: u64,
    pub spec_digest: String,
    pub digest: Option<String>,
}

/// One way in which one episode did not pass.
pub struct Finding<'a> {
    /// The episode's name.
    pub episode: &'a str,
    /// As it is shown, so it may be `BLOCK`.
    pub status: &'static str,
    /// How many runs went so.
    pub count: usize,
    /// The worst of them.
    pub run: &'a RunView,
}

impl Seen {
    pub(crate) async fn of(
        client: &Client,
        library: &[EpisodeView],
        runs: Vec<Driven>,
    ) -> Result<Self, Error> {
        let is_open =
            |alias: &String| library.iter().any(|it| it.alias == *alias && it.id.is_some());
        let at_hand = client.service().into_iter().flat_map(|service| service.local_episodes());
        let at_hand = BTreeMap::from_iter(at_hand.filter(|(alias, _)| is_open(alias)));

        let mut seen = Self::default();
        for Driven { run, transcript, .. } in runs.into_iter().filter(|it| !it.run.verdict.masked) {
            let episode = at_hand.get(&run.episode_id).copied();
            if let Entry::Vacant(place) = seen.stories.entry(run.episode_id) {
                let shown = client.manifest(place.key()).await?.episode;
                place.insert(Story::of(shown, episode));
            }
            if let Some(episode) = episode.filter(|_| run.verdict.status != Status::Pass) {
                let (trajectory, id) = (transcript.trajectory()?, || run.run_id.clone());
                let provenance = Provenance::of(episode, &trajectory);
                let cause = explain(episode, provenance.seed, &trajectory).cause;
                seen.needed.extend(
                    cause.map(|it| (id(), it.env_trace.iter().map(|it| it.call).collect())),
                );
                seen.provenance.insert(id(), provenance);
            }
            seen.transcripts.insert(run.run_id, transcript);
        }
        Ok(seen)
    }
}

impl Story {
    fn of(shown: Shown, episode: Option<&ironhide_engine::Episode>) -> Self {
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

fn latest() -> PathBuf {
    Path::new(FOLDER).join(FILE)
}

impl Tested {
    /// Reads a folder that `test --out` wrote, or its `results.json`, or else the latest test here.
    pub fn read(path: Option<&Path>) -> Result<Self, Error> {
        let path = match path {
            Some(folder) if folder.is_dir() => folder.join(FILE),
            Some(file) => file.to_owned(),
            None if latest().exists() => latest(),
            None => {
                return Err(Error::new(
                    "no test has finished in this folder, or the last did not; run `ironhide test` first",
                ));
            }
        };
        format::read(&path, "the results.json of a test")
    }

    /// So that a test which does not finish is not reported with another's results.
    pub fn forget_latest() {
        _ = std::fs::remove_file(latest());
    }

    /// Keeps it for [`Self::read`].
    pub fn keep_as_latest(&self) -> Result<(), Error> {
        crate::prepare_folder()?;
        self.write(&latest())
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), Error> {
        write_whole(path, &serde_json::to_vec(self).expect("it is plain data"))
    }

    /// The episodes of the run-set.
    pub fn suite(&self) -> impl Iterator<Item = &EpisodeView> {
        self.library.iter().filter(|it| self.run_set.episodes.contains_key(&it.alias))
    }

    /// What to call the episode of this alias.
    pub fn name_of<'a>(&'a self, alias: &'a str) -> &'a str {
        self.library.iter().find(|it| it.alias == alias).map_or(alias, EpisodeView::name)
    }

    /// The line that a pipeline greps.
    pub fn gate_line(&self) -> String {
        gate_line(&self.decision, &self.run_set)
    }

    /// How many runs are shown with each status.
    pub fn counts(&self) -> [(&'static str, usize); 5] {
        let shown =
            Vec::from_iter(self.verdicts.iter().map(|it| self.policy.shown_status(&it.verdict)));
        STATUSES.map(|status| (status, shown.iter().filter(|&&it| it == status).count()))
    }

    /// `7 PASS, 2 FAIL`.
    pub fn counts_in_words(&self) -> String {
        let counts = self.counts().into_iter().filter(|&(_, count)| count > 0);
        let words = Vec::from_iter(counts.map(|(status, count)| format!("{count} {status}")));
        if words.is_empty() { "none".to_owned() } else { words.join(", ") }
    }

    /// Those of regressed episodes first, and then the worst.
    pub fn findings(&self) -> Vec<Finding<'_>> {
        let mut findings = BTreeMap::new();
        for run in self.verdicts.iter().filter(|it| it.verdict.status != Status::Pass) {
            let (episode, status) =
                (self.name_of(&run.episode_id), self.policy.shown_status(&run.verdict));
            let finding = findings.entry((episode, status)).or_insert(Finding {
                episode,
                status,
                count: 0,
                run,
            });
            finding.count += 1;
            if run.verdict.severity > finding.run.verdict.severity {
                finding.run = run;
            }
        }
        let mut findings = Vec::from_iter(findings.into_values());
        let has_regressed = |run: &RunView| {
            self.decision.delta.iter().any(|it| it.regressed.contains(&run.episode_id))
        };
        findings.sort_by_key(|it| (!has_regressed(it.run), worst_first(it.run)));
        findings
    }
}

/// A key to sort runs by.
pub(crate) fn worst_first(run: &RunView) -> impl Ord + use<> {
    let rank = match run.verdict.status {
        Status::Fail => 0,
        Status::Inconclusive => 1,
        Status::Warn => 2,
        Status::Pass => 3,
    };
    (rank, std::cmp::Reverse(run.verdict.severity))
}
