//! Starting a world: a small one that is complete, or one from a team's own tools or logs.

mod draft;
mod stubs;
mod tool_list;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ironhide_engine::World;

use crate::library::Files;
pub use draft::{Draft, DraftError, Drafted};
pub use tool_list::ToolListError;
use tool_list::{ToolDefinition, ToolList};

macro_rules! templates {
    ($folder:literal: $($path:literal),+) => {
        Files::from([$(($path.to_owned(), include_str!(concat!($folder, "/", $path)).to_owned())),+])
    };
}

/// The files of a world that is yet to be written.
pub struct NewWorld {
    files: Files,
    /// What its author should know of how it was made.
    pub notes: Vec<String>,
}

/// Why a new world was not written.
#[derive(Debug, thiserror::Error)]
pub enum NewWorldError {
    /// The folder's name could not be used in an episode's id, or after `--worlds`.
    #[error("`{}` cannot be a world's name; use letters, digits, `-` and `_`, and not `builtin`", .0.display())]
    BadName(PathBuf),
    /// Something is there already.
    #[error("{} already exists, and is left as it is; choose another name", .0.display())]
    Exists(PathBuf),
    /// The files could not be written.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
}

impl NewWorld {
    /// A shop with three tools and one episode, which passes the check as it is.
    pub fn starter() -> Self {
        let files =
            templates!("starter": "world.toml", "state.json", "tools.rhai", "episodes/first.toml");
        Self { files, notes: Vec::new() }
    }

    /// A world with the tools of an MCP server's or a model API's list. It loads, and has a `todo`
    /// wherever its author must write something.
    pub fn from_tools(list: impl Read) -> Result<Self, ToolListError> {
        let ToolList { tools, mut notes, .. } = ToolList::read(list)?;
        // One at a time, since a mistake in a file that was never written needs its tool's name.
        for tool in &tools {
            let refused = |problem| ToolListError::Tool { name: tool.name.clone(), problem };
            notes.extend(stubs::unchecked(
                &load(std::slice::from_ref(tool)).map_err(refused)?.blank_episode(),
            ));
        }
        load(&tools).map_err(ToolListError::Unusable)?;
        Ok(Self { files: files_around(&tools), notes })
    }

    /// The path of each file, within the world's folder.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Writes the files into a new folder, and returns the world's name.
    pub fn write<'a>(&self, folder: &'a Path) -> Result<&'a str, NewWorldError> {
        let allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        let name = folder.file_name().and_then(|name| name.to_str());
        let name =
            name.filter(|it| it.chars().all(allowed) && !it.starts_with('-') && *it != "builtin");
        let name = name.ok_or_else(|| NewWorldError::BadName(folder.to_owned()))?;

        let unwritable = |error| NewWorldError::Unwritable(folder.to_owned(), error);
        folder.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
        fs::create_dir(folder).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => NewWorldError::Exists(folder.to_owned()),
            _ => unwritable(error),
        })?;
        let written = fs::create_dir(folder.join("episodes")).and_then(|()| {
            self.files.iter().try_for_each(|(path, text)| fs::write(folder.join(path), text))
        });
        // The folder is ours, and half of a world would stand in the way of a second try.
        written.inspect_err(|_| drop(fs::remove_dir_all(folder))).map_err(unwritable)?;
        Ok(name)
    }
}

fn files_around(tools: &[ToolDefinition]) -> Files {
    let mut files = templates!("imported": "state.json", "episodes/first.toml");
    files.insert("world.toml".to_owned(), stubs::world_toml(tools));
    files.insert("tools.rhai".to_owned(), stubs::tools_rhai(tools));
    files
}

fn load(tools: &[ToolDefinition]) -> Result<World, String> {
    World::load("new", files_around(tools)).map_err(stubs::in_words)
}
