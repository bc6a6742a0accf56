//! Our files in the user's project.

use std::io;
use std::path::Path;

use ironhide_workbench::read_text;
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
