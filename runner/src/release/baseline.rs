//! The baseline: a run-set in a file that is made to be committed.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use ironhide_graders::Status;
use ironhide_graders::gate::{Collected, RunSet, ScoredRun};
use ironhide_service::EpisodeView;
use ironhide_workbench::{read_run_set, write_new};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::support::files::{FOLDER, unwritten, write_atomically};
use crate::support::{Error, ErrorKind};

/// A file's name has 255 bytes, and an escaped label may take more.
const NAME_BYTES: usize = 200;

/// Which episodes of the baseline to measure anew.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rebaseline {
    /// All of them.
    All,
    /// Those that are new or have another revision.
    Changed,
}

/// `.ironhide/baseline-<label>.json`. A label is often a branch's name, so it may hold a `/`.
pub fn baseline_path(label: &str) -> PathBuf {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let mut name = utf8_percent_encode(label, ESCAPED).to_string();
    if name.len() > NAME_BYTES {
        let digest = blake3::hash(label.as_bytes()).to_hex();
        name = format!("{}~{}", &name[..NAME_BYTES], &digest[..16]);
    }
    Path::new(FOLDER).join(format!("baseline-{name}.json"))
}

/// None if there is no such file.
pub(crate) fn read(path: &Path, library: &[EpisodeView]) -> Result<Option<RunSet>, Error> {
    let unusable = |problem: String| {
        ErrorKind::File.because(format!(
            "the baseline {} {problem}; --rebaseline makes a new one",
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
    baseline
        .runs
        .sort_by_cached_key(|it| (it.episode_id.clone(), it.status.to_string(), it.severity));
    let text = serde_json::to_string_pretty(&baseline).expect("a run-set is plain data");
    text + "\n"
}

pub(crate) fn replace(path: &Path, run_set: &RunSet) -> Result<(), Error> {
    write_atomically(path, text_of(run_set).as_bytes())
}

/// False if another test has written one in the meantime.
pub(crate) fn write_first(path: &Path, run_set: &RunSet) -> Result<bool, Error> {
    write_new(path, text_of(run_set).as_bytes()).map_err(unwritten(path))
}

/// Whether the baseline has runs of this episode as it now is.
pub(crate) fn covers(baseline: &RunSet, current: &RunSet, alias: &str) -> bool {
    let (Some(old), Some(new)) = (baseline.episodes.get(alias), current.episodes.get(alias)) else {
        return false;
    };
    old.revision == new.revision
        && (old.inconclusive > 0 || baseline.runs.iter().any(|it| it.episode_id == alias))
}

/// `new`, with what `old` knows of the library's episodes that `new` did not run.
pub(crate) fn merge(old: &RunSet, new: &RunSet, library: &[EpisodeView]) -> RunSet {
    let in_library = |alias: &str| library.iter().any(|it| it.alias == alias);
    let is_kept = |alias: &str| {
        if new.episodes.contains_key(alias) { covers(old, new, alias) } else { in_library(alias) }
    };
    let kept = old.episodes.iter().filter(|(alias, _)| is_kept(alias));
    let revisions =
        kept.chain(&new.episodes).map(|(alias, it)| (alias.clone(), it.revision.clone()));
    let runs = runs_of(old).filter(|run| is_kept(&run.episode_id)).chain(runs_of(new));
    RunSet::collect(new.suite_id.clone(), new.agent_id.clone(), new.label.clone(), revisions, runs)
}

/// The runs that a run-set was collected from, the inconclusive ones too.
fn runs_of(set: &RunSet) -> impl Iterator<Item = Collected> {
    set.episodes.iter().flat_map(|(alias, episode)| {
        let run = |run_id: &str, status, severity| Collected {
            run_id: run_id.to_owned(),
            episode_id: alias.clone(),
            revision: episode.revision.clone(),
            status,
            severity,
        };
        let scored = set.runs.iter().filter(|it| it.episode_id == *alias);
        let scored = scored.map(|it: &ScoredRun| run(&it.run_id, it.status, it.severity));
        Vec::from_iter(
            scored.chain((0..episode.inconclusive).map(|_| run("", Status::Inconclusive, None))),
        )
    })
}
