//! Writing into the user's project.

use std::io;
use std::path::Path;

use crate::Error;

/// Where embedded commands keep their database, and `test` its baselines.
pub(crate) const FOLDER: &str = ".ironhide";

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
    move |error| Error::new(format!("cannot write {}: {error}", path.display()))
}
