//! Which worlds an author means.

use std::io::Write;
use std::path::PathBuf;

use ironhide_workbench::WorldSource;

use crate::commands::Worlds;
use crate::config::InFile;
use crate::terminal::FAINT;

#[derive(clap::Args)]
pub(super) struct Folders {
    /// A world, or a folder of worlds [default: the world that you are in, or else the built-in
    /// library]
    #[arg(value_name = "DIR", add = InFile::Replaces("worlds"))]
    folders: Vec<PathBuf>,

    #[command(flatten)]
    pub worlds: Worlds,
}

impl Folders {
    pub(super) fn sources(&self) -> Vec<WorldSource> {
        let folders = self.folders.iter().cloned().map(WorldSource::from);
        or_here(self.worlds.sources().into_iter().chain(folders).collect())
    }
}

/// The worlds that were named, or with none the one around the current folder, if there is one.
pub(super) fn or_here(named: Vec<WorldSource>) -> Vec<WorldSource> {
    let here = WorldSource::here().filter(|_| named.is_empty());
    let Some(here) = here else { return named };
    note(
        "using the world that this folder belongs to; `--worlds builtin` names the built-in library",
    );
    vec![here]
}

/// On standard error, so that JSON stays JSON.
pub(super) fn note(text: &str) {
    _ = writeln!(anstream::stderr(), "{FAINT}note: {text}{FAINT:#}");
}
