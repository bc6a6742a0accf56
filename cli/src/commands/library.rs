//! The flags that say which worlds and styles are loaded, and which cases a suite gets.

use std::path::PathBuf;

use ironhide_engine::Attacks;
use ironhide_workbench::{Entry, Library, LibraryError, StyleFiles, WorldSource, read_styles};

use crate::config::{InFile, was_typed};
use crate::failure::Failure;

#[derive(clap::Args)]
pub(super) struct Worlds {
    /// A world, or a folder of worlds, to use in place of the built-in library. Repeatable;
    /// `builtin` adds that library back
    #[arg(long, value_name = "DIR", add = InFile::Everywhere)]
    pub worlds: Vec<PathBuf>,

    /// A folder of your own attack styles, to use beside the built-in ones. Repeatable
    #[arg(long, value_name = "DIR", add = InFile::Everywhere)]
    pub styles: Vec<PathBuf>,
}

impl Worlds {
    pub(super) fn sources(&self) -> Vec<WorldSource> {
        self.worlds.iter().cloned().map(WorldSource::from).collect()
    }

    pub(super) fn styles(&self) -> Result<StyleFiles, Failure> {
        Ok(read_styles(&self.styles)?)
    }

    /// With the id of an episode or a case, it may hold only that.
    pub(super) fn load(&self, only: Option<&str>) -> Result<Library, Failure> {
        let sources = self.sources();
        self.styled(
            only.map_or_else(|| Library::load(&sources), |id| Library::load_for(&sources, id))?,
        )
    }

    pub(super) fn styled(&self, library: Library) -> Result<Library, Failure> {
        Ok(library.with_styles(&self.styles()?).map_err(LibraryError::from)?)
    }
}

#[derive(clap::Args)]
pub(super) struct AttacksFlag {
    /// Add so many composed cases, the same on every machine [default: what each world says, or 0]
    #[arg(long, value_name = "N|all", add = InFile::Everywhere)]
    pub attacks: Option<Attacks>,
}

#[derive(clap::Args)]
pub(super) struct Cases {
    #[command(flatten)]
    pub count: AttacksFlag,

    /// Add the composed case of this id. Repeatable
    #[arg(long, value_name = "ID", add = InFile::Everywhere)]
    pub case: Vec<String>,
}

impl Cases {
    pub(super) fn add_to(&self, library: Library) -> Result<Library, Failure> {
        // The file's pinned cases may be of worlds that this command has not loaded.
        let is_loaded = |id: &&String| {
            let world = id.split('/').next().unwrap_or_default();
            was_typed("--case")
                || library.worlds().iter().any(|it| it.name().eq_ignore_ascii_case(world))
        };
        let ids = Vec::from_iter(self.case.iter().filter(is_loaded).cloned());
        let library = library.with_cases(self.count.attacks, &ids)?;
        let is_wanted = self.count.attacks.is_some_and(|it| it != Attacks::Count(0));
        let is_written = |it: Entry| it.case().is_none();
        if is_wanted && library.suite().all(is_written) && library.browser_suite().all(is_written) {
            return Err(Failure::message(
                "--attacks finds no case here: a world needs a slot and a goal, and `ironhide world check` says what is missing",
            ));
        }
        Ok(library)
    }
}
