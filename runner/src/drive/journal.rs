//! A test's finished runs, each written down before it is submitted, so that `--resume` loses none.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use ironhide_graders::Format;
use serde::{Deserialize, Serialize};

use super::played::Played;
use crate::support::files::{FOLDER, file_name_of, prepare_folder, unwritten};
use crate::support::{Error, ErrorKind};

/// A digest of each thing that must not change within a test, under its name in words.
type Settings = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Start { format: Format, began: String, settings: Settings },
    Run(Box<Played>),
    WritesBaseline(Option<String>),
    Finished,
}

impl Line {
    fn text(&self) -> String {
        serde_json::to_string(self).expect("it is plain data") + "\n"
    }
}

/// Without a file, as in a read-only checkout, it keeps nothing.
#[derive(Default)]
pub(crate) struct Journal {
    file: Option<File>,
    /// What an earlier try at this test finished.
    pub(super) earlier: Vec<Played>,
    /// The digest of its runs as a baseline, if it got as far as writing one.
    pub baseline: Option<String>,
    /// When the first try began, to the nanosecond. It tells one test from another.
    pub began: String,
}

impl Journal {
    /// Starts a test anew.
    pub(crate) fn start(label: &str, settings: Settings) -> Self {
        let file = open(label).ok().filter(|file| file.set_len(0).is_ok());
        Self { file, ..Self::default() }.begin(settings)
    }

    /// Empties the label's journal if its test finished. That of a stopped test stays.
    pub(crate) fn forget_finished(label: &str) {
        let (last, mut end) = (Line::Finished.text(), String::new());
        if path_of(label).exists()
            && let Ok(mut file) = open(label)
            && file.seek(SeekFrom::End(-(last.len() as u64).cast_signed())).is_ok()
            && file.read_to_string(&mut end).is_ok()
            && end == last
        {
            _ = file.set_len(0);
        }
    }

    fn begin(self, settings: Settings) -> Self {
        let began = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.9f").to_string();
        self.write(&Line::Start { format: Format, began: began.clone(), settings });
        Self { began, ..self }
    }

    /// Goes on with the last test of this label, or starts one if there is none.
    pub(crate) fn resume(label: &str, settings: Settings) -> Result<Self, Error> {
        let (file, mut journal) = (open(label)?, Self::default());
        let refusal = |problem: &str| {
            ErrorKind::Usage
                .because(format!("cannot resume: {problem}; leave out --resume to start anew"))
        };
        let (mut lines, mut line, mut whole) = (BufReader::new(&file), Vec::new(), 0);
        // A kill may have cut the last line short.
        while lines.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
            match serde_json::from_slice(&line) {
                Ok(Line::Start { settings: then, began, .. }) => {
                    journal.began = began;
                    let changed =
                        settings.iter().filter(|(name, now)| then.get(*name) != Some(now));
                    let changed =
                        Vec::from_iter(changed.map(|(name, _)| name.as_str())).join(" and ");
                    if !changed.is_empty() {
                        return Err(refusal(&format!("{changed} changed since that test began")));
                    }
                }
                Ok(Line::Run(played)) if whole > 0 => journal.earlier.push(*played),
                Ok(Line::WritesBaseline(digest)) => journal.baseline = digest,
                Ok(Line::Finished) => {}
                _ if line.trim_ascii().is_empty() => {}
                _ => return Err(refusal("its journal is damaged, or of a later release")),
            }
            whole += std::mem::take(&mut line).len() as u64;
        }
        file.set_len(whole).map_err(unwritten(Path::new(FOLDER)))?;
        journal.file = Some(file);
        Ok(if whole == 0 { journal.begin(settings) } else { journal })
    }

    pub(super) fn add(&self, played: &Played) {
        self.write(&Line::Run(Box::new(played.clone())));
    }

    pub(crate) fn note_baseline(&self, digest: Option<String>) {
        self.write(&Line::WritesBaseline(digest));
    }

    pub(crate) fn note_finished(&self) {
        self.write(&Line::Finished);
    }

    /// A full disk is no reason to stop: it only costs driving these runs again.
    fn write(&self, line: &Line) {
        if let Some(mut file) = self.file.as_ref() {
            let before = file.seek(SeekFrom::End(0));
            if file.write_all(line.text().as_bytes()).is_err() {
                _ = before.and_then(|length| file.set_len(length));
            }
        }
    }
}

fn path_of(label: &str) -> PathBuf {
    Path::new(FOLDER).join(format!("journal-{}.jsonl", file_name_of(label)))
}

/// The file is locked for as long as it is open.
fn open(label: &str) -> Result<File, Error> {
    prepare_folder()?;
    let path = path_of(label);
    // Windows does not shorten a file that is open for appending.
    let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
    let locked = file.and_then(|file| match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(io::Error::other("another test of this label is running"))
        }
        _ => Ok(file),
    });
    locked.map_err(unwritten(&path))
}
