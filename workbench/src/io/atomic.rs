//! Writing a file in one step, so that neither a reader nor a crash ever finds half of it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Writes a file, and its folder if need be. One that is there keeps its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe must stay what it is.
    if fs::metadata(path).is_ok_and(|it| !it.is_file()) {
        return fs::write(path, bytes);
    }
    let (draft, path) = draft(path, bytes)?;
    draft.persist(path).map(drop).map_err(|failed| failed.error)
}

/// As [`write_atomically`], but false if there is such a file already, which is left as it is.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    if path.exists() {
        return Ok(false);
    }
    let (draft, path) = draft(path, bytes)?;
    match draft.persist_noclobber(path) {
        Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        done => done.map(|_| true).map_err(|failed| failed.error),
    }
}

/// Fails now if [`write_atomically`] is bound to, before the work that it would lose.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if path.is_dir() { Err(ErrorKind::IsADirectory.into()) } else { draft(path, b"\n").map(drop) }
}

/// A temporary file beside the real one, and the real one's path.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<(NamedTempFile, PathBuf)> {
    // Through a link, so that it stays one.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = fs::metadata(&path).ok().map(|it| it.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    // Opened and written as a plain file: it gets the usual permissions, and no error names it.
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut file = draft.as_file();
    permissions.into_iter().try_for_each(|it| file.set_permissions(it))?;
    file.write_all(bytes)?;
    file.sync_all()?;
    Ok((draft, path))
}
