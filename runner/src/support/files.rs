//! Our files in the user's project.

use std::io;
use std::path::Path;

use ironhide_workbench::read_text;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;

use super::error::{Error, ErrorKind, excerpt};

/// Where embedded commands keep their database, and `test` its baselines.
pub(crate) const FOLDER: &str = ".ironhide";

/// Above the results of the largest test.
const FILE_BYTES: usize = 1 << 30;

const IGNORED: &str = "# Baselines are made to be committed. The rest is this machine's own.\n\
    *\n!.gitignore\n!baseline-*.json\n";

/// Makes `.ironhide/`, and keeps all but its baselines out of version control.
pub fn prepare_folder() -> Result<(), Error> {
    let ignore = Path::new(FOLDER).join(".gitignore");
    ironhide_workbench::write_new(&ignore, IGNORED.as_bytes()).map(drop).map_err(unwritten(&ignore))
}

/// A label as part of a file's name. It is often a branch's name, so it may hold a `/`.
pub(crate) fn file_name_of(label: &str) -> String {
    /// A file's name has 255 bytes, and an escaped label may take more.
    const NAME_BYTES: usize = 200;
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let name = utf8_percent_encode(label, ESCAPED).to_string();
    if name.len() <= NAME_BYTES {
        return name;
    }
    format!("{}~{}", &name[..NAME_BYTES], digest_of(label))
}

/// Enough to tell two texts apart, and nothing of either.
pub(crate) fn digest_of(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    ironhide_workbench::write_atomically(path, bytes).map_err(unwritten(path))
}

pub(crate) fn unwritten(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| ErrorKind::File.wrap(format!("cannot write {}", path.display()), error)
}

/// `what` completes "it is not ...".
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T, Error> {
    let name = path.display();
    if path.metadata().is_ok_and(|it| it.len() > FILE_BYTES as u64) {
        let most = FILE_BYTES >> 30;
        return Err(ErrorKind::File.because(format!("{name} is past the limit of {most} GiB")));
    }
    let text = read_text(path, FILE_BYTES)
        .map_err(|error| ErrorKind::File.wrap(format!("cannot read {name}"), error))?;
    serde_json::from_str(&text).map_err(|error| {
        let problem = excerpt(&error.to_string());
        ErrorKind::File.because(format!("{name} is not {what}: {problem}")).caused_by(error)
    })
}
