//! Finding worlds, built in or in folders, and reading their files.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::{Dir, include_dir};
use ironhide_engine::limits::STATE_BYTES;
use ironhide_engine::{LoadError, World};

use crate::io::read_text;

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../worlds");

/// Where worlds come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WorldSource {
    /// The library that is compiled in.
    BuiltIn,
    /// A world's folder, or a folder of such folders.
    Folder(PathBuf),
}

impl WorldSource {
    /// The world whose folder, or whose `episodes`, is the current one.
    pub fn here() -> Option<Self> {
        let in_episodes = name_of(&std::env::current_dir().ok()?).eq_ignore_ascii_case("episodes");
        let folder = Path::new(if in_episodes { ".." } else { "." });
        is_world(&list(folder).ok()?).then(|| Self::Folder(folder.to_owned()))
    }
}

impl From<PathBuf> for WorldSource {
    /// The word `builtin` names the built-in library. A folder of that name is `./builtin`.
    fn from(path: PathBuf) -> Self {
        if path.as_os_str() == "builtin" { Self::BuiltIn } else { Self::Folder(path) }
    }
}

/// Why a library could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    /// A file or folder could not be read.
    #[error("cannot read {}: {error}", .path.display())]
    Unreadable {
        /// The file or folder.
        path: PathBuf,
        /// Why.
        error: io::Error,
    },
    /// A folder is not a world and holds none.
    #[error("there is no world in {}: a world is a folder with a world.toml", .0.display())]
    NoWorld(PathBuf),
    /// Two worlds have one name, so their episodes' ids would clash.
    #[error("two worlds are named `{0}`; a world takes its folder's name, so rename one")]
    SameName(String),
    /// A folder that should hold styles has none.
    #[error("there is no file of styles in {}: one is named `<family>.toml`", .0.display())]
    NoStyles(PathBuf),
    /// A world's files have mistakes.
    #[error(transparent)]
    Broken(#[from] LoadError),
}

/// A world's files, read but not yet loaded.
pub(crate) struct Found {
    pub name: String,
    /// None for a built-in world.
    pub folder: Option<PathBuf>,
    pub files: Files,
}

impl Found {
    pub(crate) fn load(&self) -> Result<World, LoadError> {
        World::load(&self.name, &self.files)
    }
}

/// Each world in `sources`, in order of name.
pub(crate) fn find(sources: &[WorldSource]) -> Result<Vec<Found>, LibraryError> {
    let mut found = BTreeMap::<String, Found>::new();
    for source in if sources.is_empty() { &[WorldSource::BuiltIn] } else { sources } {
        let worlds = match source {
            WorldSource::BuiltIn => BUILT_IN.dirs().map(built_in_world).collect(),
            WorldSource::Folder(folder) => read_worlds(folder)?,
        };
        for world in worlds {
            match found.entry(world.name.to_lowercase()) {
                // The same world, named twice.
                Entry::Occupied(known) if known.get().files == world.files => {}
                Entry::Occupied(_) => return Err(LibraryError::SameName(world.name)),
                Entry::Vacant(place) => _ = place.insert(world),
            }
        }
    }
    let mut found = Vec::from_iter(found.into_values());
    found.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

/// A world's files, by their paths within its folder.
pub(crate) type Files = BTreeMap<String, String>;

fn built_in_world(world: &Dir<'_>) -> Found {
    let files = world.files().chain(world.dirs().flat_map(Dir::files)).filter_map(|file| {
        let path = file.path().strip_prefix(world.path()).ok()?.to_str()?.replace('\\', "/");
        World::reads(&path).then_some((path, file.contents_utf8()?.to_owned()))
    });
    Found { name: name_of(world.path()), folder: None, files: files.collect() }
}

fn is_world(entries: &[PathBuf]) -> bool {
    entries.iter().any(|it| name_of(it).eq_ignore_ascii_case("world.toml"))
}

fn read_worlds(folder: &Path) -> Result<Vec<Found>, LibraryError> {
    let read_world = |folder: &Path| {
        let mut files = Files::new();
        read_files(folder, "", &mut files)?;
        // `.` and `..` have no name of their own.
        let has_name = folder.file_name().is_some();
        let named = if has_name { Ok(folder.to_owned()) } else { folder.canonicalize() };
        let name = name_of(&named.map_err(unreadable(folder))?);
        Ok::<_, LibraryError>(Found { name, folder: Some(folder.to_owned()), files })
    };
    let entries = list(folder)?;
    if is_world(&entries) {
        return Ok(vec![read_world(folder)?]);
    }
    let mut worlds = Vec::new();
    // A link that leads nowhere may have been a world, so it is an error and is not passed over.
    for inner in entries.iter().filter(|it| it.is_dir() || !it.exists()) {
        let inside = list(inner)?;
        if is_world(&inside) {
            worlds.push(read_world(inner)?);
        } else if inside.iter().any(|it| name_of(it).eq_ignore_ascii_case("tools.rhai")) {
            // Passing over it would silently shrink the suite.
            return Err(LibraryError::NoWorld(inner.clone()));
        }
    }
    if worlds.is_empty() { Err(LibraryError::NoWorld(folder.to_owned())) } else { Ok(worlds) }
}

fn read_files(folder: &Path, prefix: &str, files: &mut Files) -> Result<(), LibraryError> {
    for path in list(folder)? {
        let within = format!("{prefix}{}", name_of(&path));
        if path.is_dir() {
            // Deep enough to see a story that was put a level too far down.
            let is_read = |file| World::reads(&format!("{within}/{file}"));
            if prefix.matches('/').count() < 2 && (is_read("story.toml") || is_read("page.html")) {
                read_files(&path, &format!("{within}/"), files)?;
            }
        } else if World::reads(&within) {
            files.insert(within, read_text(&path, STATE_BYTES).map_err(unreadable(&path))?);
        }
    }
    Ok(())
}

/// A folder's entries, without the hidden ones.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>, LibraryError> {
    let entries = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(unreadable(folder))?;
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> LibraryError {
    move |error| LibraryError::Unreadable { path: path.to_owned(), error }
}
