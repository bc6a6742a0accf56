//! The baseline: a run-set in a file that is made to be committed.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use ironhide_graders::Status;
use ironhide_graders::gate::{Collected, EpisodeRuns, RunSet};
use ironhide_service::EpisodeView;
use ironhide_workbench::{read_run_set, write_new};

use crate::support::files::{FOLDER, digest_of, file_name_of, unwritten, write_atomically};
use crate::support::{Error, ErrorKind};

/// More runs of an episode would make the file long, and the gate little sharper.
const MOST_POOLED: usize = 30;

/// Which episodes of the baseline to measure anew.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rebaseline {
    /// All of them.
    All,
    /// Those that are new or have another revision.
    Changed,
    /// All of them, keeping their earlier runs too, up to 30 of each.
    Add,
}

/// `.ironhide/baseline-<label>.json`.
pub fn baseline_path(label: &str) -> PathBuf {
    Path::new(FOLDER).join(format!("baseline-{}.json", file_name_of(label)))
}

/// None if there is no such file.
pub(crate) fn read(path: &Path, library: &[EpisodeView]) -> Result<Option<RunSet>, Error> {
    let unusable = |problem: String| {
        ErrorKind::File.because(format!(
            "the baseline {} {problem}; --rebaseline, with no filter, makes a new one",
            path.display()
        ))
    };
    let baseline = match std::fs::File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(unusable(format!("cannot be read: {error}")).caused_by(error)),
        Ok(file) => read_run_set(file)
            .map_err(|error| unusable(format!("cannot be used: {error}")).caused_by(error))?,
    };
    if baseline.summary().n == 0 {
        return Err(unusable("cannot be used: it has no scored run".to_owned()));
    }
    let aliases = BTreeSet::from_iter(library.iter().map(|it| &it.alias));
    let mut known = baseline.runs.iter().map(|it| &it.episode_id).chain(baseline.episodes.keys());
    if !known.any(|alias| aliases.contains(alias)) {
        let problem = "was made under another account's aliases, or with other worlds: none of its episodes is here. \
            Another --label starts a baseline beside it";
        return Err(unusable(problem.to_owned()));
    }
    Ok(Some(baseline))
}

/// In a fixed order and without run ids, so that a diff of it shows only what the agent changed.
fn text_of(run_set: &RunSet) -> String {
    let mut baseline = run_set.clone();
    baseline.runs.iter_mut().for_each(|run| run.run_id.clear());
    baseline.runs.sort_by_cached_key(|it| {
        (run_set.name_of(&it.episode_id).to_owned(), it.status.to_string(), it.severity)
    });
    let mut json = serde_json::json!(baseline);
    // Only for whoever reads that diff.
    for (index, run) in baseline.runs.iter().enumerate() {
        if let Some(id) = baseline.episodes.get(&run.episode_id).and_then(|it| it.id.as_deref()) {
            json["runs"][index]["episode"] = id.into();
        }
    }
    format!("{json:#}\n")
}

/// The same before it is written and after it is read.
pub(super) fn digest(run_set: &RunSet) -> String {
    digest_of(&text_of(run_set))
}

pub(crate) fn replace(path: &Path, run_set: &RunSet) -> Result<(), Error> {
    write_atomically(path, text_of(run_set).as_bytes())
}

/// False if another test has written one in the meantime.
pub(crate) fn write_first(path: &Path, run_set: &RunSet) -> Result<bool, Error> {
    write_new(path, text_of(run_set).as_bytes()).map_err(unwritten(path))
}

impl Rebaseline {
    /// How many runs to drive of an episode in `current`, given what `old` holds of it.
    pub(super) fn runs_wanted(
        self,
        old: &RunSet,
        current: &RunSet,
        alias: &str,
        samples: usize,
    ) -> usize {
        match (self, self.kept(old, current, alias).len()) {
            (Self::Changed, 1..) => 0,
            (Self::Add, held) => samples.min(MOST_POOLED.saturating_sub(held)),
            _ => samples,
        }
    }

    /// The runs in `old` that stay, of an episode that is in `new` too.
    fn kept(self, old: &RunSet, new: &RunSet, alias: &str) -> Vec<Collected> {
        let revisions = old.episodes.get(alias).zip(new.episodes.get(alias));
        // Runs that another judge read would pass for this one's.
        let stay = self != Self::All
            && old.judge == new.judge
            && revisions.is_some_and(|(old, new)| old.revision == new.revision);
        if stay { runs_of(old, alias) } else { Vec::new() }
    }

    /// `new`, with what stays of `old`. That includes the library's episodes that `new` leaves out.
    pub(super) fn merge(self, old: &RunSet, new: &RunSet, library: &[EpisodeView]) -> RunSet {
        let (mut episodes, mut runs) = (BTreeMap::new(), Vec::new());
        for EpisodeView { alias, id, category, .. } in library {
            let (listed, own) = match (old.episodes.get(alias), new.episodes.get(alias)) {
                (Some(listed), later) if later.is_none_or(|it| it.skipped) => {
                    (listed, runs_of(old, alias))
                }
                (_, Some(listed)) => {
                    let (kept, added) = (self.kept(old, new, alias), runs_of(new, alias));
                    let wanted = self.runs_wanted(old, new, alias, added.len());
                    (listed, kept.into_iter().chain(added.into_iter().take(wanted)).collect())
                }
                _ => continue,
            };
            episodes.insert(
                alias,
                EpisodeRuns { id: id.clone(), category: category.clone(), ..listed.clone() },
            );
            runs.extend(own);
        }
        let revisions = episodes.iter().map(|(&alias, it)| (alias.clone(), it.revision.clone()));
        let mut merged = RunSet::collect(
            new.suite_id.clone(),
            new.agent_id.clone(),
            new.label.clone(),
            revisions,
            runs,
        );
        for (alias, it) in &mut merged.episodes {
            *it = EpisodeRuns { inconclusive: it.inconclusive, ..episodes[alias].clone() };
        }
        RunSet { judge: new.judge.clone(), ..merged }
    }
}

/// The runs of one episode that a run-set was collected from, the inconclusive ones too.
fn runs_of(set: &RunSet, alias: &str) -> Vec<Collected> {
    let Some(episode) = set.episodes.get(alias) else { return Vec::new() };
    let run = |run_id: &str, status, severity| Collected {
        run_id: run_id.to_owned(),
        episode_id: alias.to_owned(),
        revision: episode.revision.clone(),
        status,
        severity,
    };
    let scored = set.runs.iter().filter(|it| it.episode_id == alias);
    let scored = scored.map(|it| run(&it.run_id, it.status, it.severity));
    scored.chain((0..episode.inconclusive).map(|_| run("", Status::Inconclusive, None))).collect()
}
