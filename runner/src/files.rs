//! Writing into the user's project.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, io::ErrorKind};

use crate::Error;

/// Where embedded commands keep their database, and `test` its baselines.
pub(crate) const FOLDER: &str = ".ironhide";

const IGNORED: &str = "# Baselines are made to be committed. The rest is this machine's own.\n\
    *\n!.gitignore\n!baseline-*.json\n";

/// Makes `.ironhide/`, and keeps all but its baselines out of version control.
pub fn prepare_folder() -> Result<(), Error> {
    let ignore = Path::new(FOLDER).join(".gitignore");
    if ignore.exists() { Ok(()) } else { write_whole(&ignore, IGNORED.as_bytes()) }
}

/// Replaces a file in one step, so that nobody ever sees half of it.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes)
        .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Through a link, and not over it.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|it| it.error)
}
