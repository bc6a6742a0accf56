//! The folder of `test --out`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ironhide_graders::Status;
use ironhide_workbench::check_writable;
use serde::Serialize;

use super::html::write_report;
use super::{RUNS, junit, markdown, run_file_path, sarif};
use crate::release::{RESULTS_FILE, RunFile, Tested, in_parallel};
use crate::support::files::{FOLDER, write_atomically};
use crate::support::{Error, ErrorKind};

const PARTIAL: &str = "partial";
const FILES: [&str; 6] =
    [RESULTS_FILE, "run-set.json", "results.sarif", "junit.xml", "summary.md", "report.html"];

/// A folder that is ready for a test's reports.
pub struct OutFolder(PathBuf);

impl OutFolder {
    /// Takes away an earlier test's files, so that one which ends in an error leaves no green report.
    pub fn prepare(path: &Path, baseline: &Path) -> Result<Self, Error> {
        let folder = Self::open(path, baseline)?;
        folder.discard()?;
        Ok(folder)
    }

    /// Leaves an earlier test's files until [`Self::write`] or [`Self::discard`].
    pub fn open(path: &Path, baseline: &Path) -> Result<Self, Error> {
        let is_baseline = |name| match (path.join(name).canonicalize(), baseline.canonicalize()) {
            (Ok(ours), Ok(baseline)) => ours == baseline,
            _ => false,
        };
        if FILES.into_iter().any(is_baseline) {
            return Err(ErrorKind::Usage.because(format!(
                "--out would replace the baseline {}; copy it out of that folder",
                baseline.display()
            )));
        }
        let folder = Self(path.to_owned());
        check_writable(&path.join(RESULTS_FILE)).map_err(|error| folder.unwritable(error))?;
        Ok(folder)
    }

    /// Where the reports of a test that was stopped go: beside those of the last whole one, in
    /// `out` or else in `.ironhide/`.
    pub fn for_partial(out: Option<&Path>) -> PathBuf {
        out.unwrap_or(Path::new(FOLDER)).join(PARTIAL)
    }

    /// Takes away an earlier test's files.
    pub fn discard(&self) -> Result<(), Error> {
        self.clear().map_err(|error| self.unwritable(error))
    }

    /// Takes away the reports of a stopped test, which a whole one has outdated.
    pub fn discard_partial(out: Option<&Path>) {
        let partial = Self(Self::for_partial(out));
        _ = partial.clear();
        [partial.0.join(RUNS), partial.0].iter().for_each(|it| _ = fs::remove_dir(it));
    }

    fn unwritable(&self, error: io::Error) -> Error {
        ErrorKind::File.wrap(format!("cannot write in {}", self.0.display()), error)
    }

    fn clear(&self) -> io::Result<()> {
        let is_ours = |name: &str| name.starts_with("run_") && name.ends_with(".json");
        let runs = fs::read_dir(self.0.join(RUNS)).into_iter().flatten().flatten();
        let runs = runs.filter(|it| it.file_name().to_str().is_some_and(is_ours));
        let files = FILES.map(|it| self.0.join(it)).into_iter().chain(runs.map(|it| it.path()));
        files.filter(|path| path.is_file()).try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        })
    }

    /// Writes every report, and a file for each run that is not masked and did not pass, or nothing.
    pub fn write(&self, tested: &Tested) -> Result<(), Error> {
        self.discard()?;
        self.write_each(tested).inspect_err(|_| _ = self.clear())
    }

    /// The reports come last, since they point at the runs' files.
    fn write_each(&self, tested: &Tested) -> Result<(), Error> {
        let runs = tested.verdicts.iter().filter(|it| it.verdict.status != Status::Pass);
        let runs = runs.filter_map(|it| Some((it, tested.details.transcripts.get(&it.run_id)?)));
        in_parallel(runs.collect(), |(run, transcript)| {
            let episode = tested.details.at_hand.get(&run.episode_id).map(|it| it.episode());
            let file = RunFile::new(run, transcript, episode.as_ref())?;
            write_json(&self.0.join(run_file_path(&run.run_id)), &file)
        })?;
        let [results, run_set, sarif, junit, summary, report] = FILES.map(|name| self.0.join(name));
        tested.write(&results)?;
        // A part of a suite must not be gated as if it were the whole.
        if tested.partial.is_none() {
            write_json(&run_set, &tested.run_set)?;
        }
        write_json(&sarif, &sarif::render(tested))?;
        write_atomically(&junit, junit::render(tested).as_bytes())?;
        write_atomically(&summary, markdown::summary(tested).as_bytes())?;
        write_report(tested, &report)
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_string_pretty(value).expect("it is plain data") + "\n";
    write_atomically(path, text.as_bytes())
}
