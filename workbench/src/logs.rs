//! The runs in files and folders of logs.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::traces::{self, RawRun, TraceError};

/// Hidden files and others are passed over in a folder. A file that is named is read whatever its name.
const EXTENSIONS: [&str; 8] = ["json", "jsonl", "ndjson", "eval", "gz", "bz2", "xz", "zst"];

/// With a number after it, this stands in a drafted world for a secret of the logs.
pub(crate) const FAKE_SECRET: &str = "fake-secret-";

/// One run of a log, or why there is none.
pub(crate) struct Logged {
    pub path: PathBuf,
    /// Its place in a file of several, from 1.
    pub number: Option<usize>,
    pub run: Result<RawRun, TraceError>,
}

impl Logged {
    /// `logs/day.jsonl#3`.
    pub(crate) fn source(&self) -> String {
        let number = self.number.map(|it| format!("#{it}"));
        format!("{}{}", self.path.display(), number.unwrap_or_default())
    }
}

/// In the order given, and within a folder by name. `-` is standard input. Nothing is read ahead.
pub(crate) fn runs_in(paths: &[PathBuf]) -> impl Iterator<Item = Logged> + Send {
    paths.iter().flat_map(|path| files_in(path)).flat_map(|(path, is_there)| {
        let runs = is_there.and_then(|()| open(&path)).map(traces::runs);
        let (runs, error) = match runs {
            Ok(runs) => (Some(runs), None),
            Err(error) => (None, Some(Err(error.into()))),
        };
        runs.into_iter().flatten().chain(error).map(move |run: Result<RawRun, TraceError>| Logged {
            path: path.clone(),
            number: run.as_ref().ok().and_then(RawRun::number),
            run,
        })
    })
}

fn open(path: &Path) -> io::Result<Box<dyn io::Read + Send>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// A log that was rotated has a number or a date after its extension, as `agent.jsonl.1` does.
fn is_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_stamp = |it: &str| {
        it.is_empty()
            || it.starts_with(['.', '-', '_'])
                && it.chars().all(|it| it.is_ascii_digit() || ".-_".contains(it))
    };
    let is_known =
        |rest: &str| EXTENSIONS.iter().any(|known| rest.strip_prefix(known).is_some_and(is_stamp));
    name.match_indices('.').any(|(at, _)| is_known(&name[at + 1..]))
}

fn files_in(path: &Path) -> Box<dyn Iterator<Item = (PathBuf, io::Result<()>)> + Send + '_> {
    if !path.is_dir() {
        return Box::new(std::iter::once((path.to_owned(), Ok(()))));
    }
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries
        .filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut files = entries
        .filter_map(move |entry| match entry {
            Ok(it) => {
                (!it.file_type().is_dir() && is_log(it.path())).then(|| (it.into_path(), Ok(())))
            }
            Err(error) => Some((error.path().unwrap_or(path).to_owned(), Err(error.into()))),
        })
        .peekable();
    let empty = io::Error::other("this folder holds no .json or .jsonl file");
    let empty = files.peek().is_none().then(|| (path.to_owned(), Err(empty)));
    Box::new(files.chain(empty))
}
