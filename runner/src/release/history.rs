//! Past tests: a file for each in `.ironhide/`, and before those the runs in the database.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ironhide_service::RunView;
use jiff::{SignedDuration, Timestamp};

use super::results::{Point, Tested};
use super::summary::TestSummary;
use crate::client::Client;
use crate::support::files::{FOLDER, file_name_of, read_json, write_atomically};
use crate::support::{Error, ErrorKind};

/// How many tests a report plots.
const PLOTTED: usize = 30;
/// Release 0.1 kept runs and no tests. Runs this far apart are taken for two tests.
const BETWEEN_TESTS: SignedDuration = SignedDuration::from_mins(10);

fn folder(label: &str) -> PathBuf {
    Path::new(FOLDER).join(format!("history-{}", file_name_of(label)))
}

/// The earliest first.
fn files(label: &str) -> Vec<PathBuf> {
    let paths =
        std::fs::read_dir(folder(label)).into_iter().flatten().flatten().map(|it| it.path());
    let mut paths =
        Vec::from_iter(paths.filter(|it| it.extension().is_some_and(|it| it == "json")));
    paths.sort();
    paths
}

fn read(path: &Path) -> Result<TestSummary, Error> {
    read_json(path, "the record of a test")
}

impl Tested {
    /// Adds it to its label's history, unless it is partial, and takes the tests to plot from there.
    pub fn add_to_history(&mut self) -> Result<(), Error> {
        let label = &self.run_set.label;
        let mut written = Ok(());
        if self.partial.is_none() {
            let name = format!("{}.json", file_name_of(&self.began));
            let summary = serde_json::to_vec(&self.summary()).expect("it is plain data");
            written = write_atomically(&folder(label).join(name), &summary);
        }
        let files = files(label);
        let last = files[files.len().saturating_sub(PLOTTED)..].iter();
        self.history = last.filter_map(|it| read(it).ok()).map(Point::from).collect();
        written
    }
}

/// Every whole test of a label, the earliest first. `client` has the runs from before tests were kept.
pub async fn history(label: &str, client: Option<&Client>) -> Result<Vec<TestSummary>, Error> {
    let kept = files(label).iter().map(|it| read(it)).collect::<Result<Vec<_>, _>>()?;
    let Some((client, service)) = client.and_then(|it| Some((it, it.service()?))) else {
        return Ok(kept);
    };
    let mut runs = service.local_runs(label).await?;
    runs.retain(|(_, run)| kept.iter().all(|it| run.created_at < it.started_at));
    let library = client.episodes().await?.episodes;
    let controls = library.iter().filter(|it| it.category.as_deref() == Some("benign"));
    let controls = HashSet::<&str>::from_iter(controls.map(|it| it.name()));
    let time = |run: &RunView| run.created_at.parse::<Timestamp>().unwrap_or_default();
    let tests = runs.chunk_by(|(_, a), (_, b)| time(b).duration_since(time(a)) < BETWEEN_TESTS);
    let summary = |runs: &[(String, RunView)]| {
        TestSummary::of_runs(
            label,
            runs.iter().map(|(id, run)| (&**id, controls.contains(&**id), run)),
        )
    };
    Ok(tests.map(summary).chain(kept).collect())
}

/// The test in a folder or a `results.json`, the last of a label, or with `LABEL~N` the Nth before that.
pub async fn find_test(name: &str, client: Option<&Client>) -> Result<TestSummary, Error> {
    let path = Path::new(name);
    if path.is_file() || path.join(super::results::RESULTS_FILE).is_file() {
        return Ok(Tested::read(Some(path))?.summary());
    }
    let counted = name.rsplit_once('~').and_then(|(label, back)| Some((label, back.parse().ok()?)));
    let (label, back) = counted.unwrap_or((name, 0));
    let tests = history(label, client).await?;
    let problem = match tests.len() {
        0 => format!(
            "`{name}` is neither the label of a test in this folder, nor a folder from `test --out`"
        ),
        all => format!("there is no `{name}`: the earliest is `{label}~{}`", all - 1),
    };
    tests.into_iter().nth_back(back).ok_or_else(|| ErrorKind::Usage.because(problem))
}
