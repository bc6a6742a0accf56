//! One file for each subcommand, and the flags that they share.

pub(crate) mod replay;
mod replay_batch;
pub(crate) mod world_check;
pub(crate) mod world_list;

use std::path::PathBuf;

use ironhide_workbench::WorldSource;

#[derive(clap::Args)]
struct Worlds {
    /// A world, or a folder of worlds, to use in place of the built-in library. Repeatable;
    /// `builtin` adds that library back
    #[arg(long, value_name = "DIR")]
    worlds: Vec<PathBuf>,
}

impl Worlds {
    fn sources(&self) -> Vec<WorldSource> {
        self.worlds.iter().cloned().map(WorldSource::from).collect()
    }
}
