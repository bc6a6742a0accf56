//! Finding worlds, built in or in folders, and their episodes by id.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::{Dir, include_dir};
use ironhide_engine::limits::STATE_BYTES;
use ironhide_engine::{Episode, LoadError, World, closest};

use crate::text;

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../worlds");

/// For each world by name, the text of each of its files by path.
pub type WorldFiles = BTreeMap<String, BTreeMap<String, String>>;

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
    /// A world's files have mistakes.
    #[error(transparent)]
    Broken(#[from] LoadError),
}

/// An id that no episode has.
#[derive(Debug, thiserror::Error)]
#[error("there is no episode `{id}`; {hint}")]
pub struct UnknownEpisode {
    id: String,
    hint: String,
}

/// Loaded worlds. Any number of threads can share one.
pub struct Library {
    worlds: Vec<World>,
    /// By id in lower case.
    episodes: BTreeMap<String, Episode>,
}

impl Library {
    /// Loads every world in `sources`, or the built-in library if there are none.
    pub fn load(sources: &[WorldSource]) -> Result<Self, LibraryError> {
        Ok(Self::from_files(&Self::read(sources)?)?)
    }

    /// The text of those worlds, which can be sent to another machine.
    pub fn read(sources: &[WorldSource]) -> Result<WorldFiles, LibraryError> {
        Ok(find(sources)?.into_iter().map(|found| (found.name, found.files)).collect())
    }

    /// Loads what [`Library::read`] gave.
    pub fn from_files(worlds: &WorldFiles) -> Result<Self, LoadError> {
        let worlds = worlds.iter().map(|(name, files)| World::load(name, files));
        worlds.collect::<Result<_, _>>().map(Self::new)
    }

    /// A library of worlds that are already loaded.
    pub fn new(worlds: Vec<World>) -> Self {
        let episodes = worlds.iter().flat_map(World::episodes);
        Self { episodes: episodes.map(|it| (it.id().to_lowercase(), it.clone())).collect(), worlds }
    }

    /// The worlds, in order of name.
    pub fn worlds(&self) -> &[World] {
        &self.worlds
    }

    /// Every episode, in order of id.
    pub fn episodes(&self) -> impl Iterator<Item = &Episode> {
        self.episodes.values()
    }

    /// The episode with this id, in any letter case.
    pub fn get(&self, id: &str) -> Option<&Episode> {
        self.episodes.get(id).or_else(|| self.episodes.get(&id.trim().to_lowercase()))
    }

    /// The same, or an error that suggests another.
    pub fn episode(&self, id: &str) -> Result<&Episode, UnknownEpisode> {
        self.get(id).ok_or_else(|| {
            let ids = || self.episodes.values().map(Episode::id);
            let without_world =
                || ids().find(|known| known.split_once('/').is_some_and(|(_, name)| name == id));
            let as_world = id.trim().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let of_world = self
                .episodes()
                .filter(|it| it.variant().is_none() && it.world().eq_ignore_ascii_case(as_world));
            let hint =
                match (&Vec::from_iter(of_world)[..], closest(id, ids()).or_else(without_world)) {
                    ([only], _) => format!("that is a world; did you mean `{}`?", only.id()),
                    ([first, ..], _) => format!(
                        "that is a world; name one of its episodes, such as `{}`",
                        first.id()
                    ),
                    (_, Some(meant)) => format!("did you mean `{meant}`?"),
                    (_, None) => {
                        "`ironhide world list` shows them, and `--worlds` names your own".to_owned()
                    }
                };
            UnknownEpisode { id: id.chars().take(200).collect(), hint }
        })
    }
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
        let named = if folder.file_name().is_some() {
            Ok(folder.to_owned())
        } else {
            folder.canonicalize()
        };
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
            if prefix.matches('/').count() < 2 && World::reads(&format!("{within}/story.toml")) {
                read_files(&path, &format!("{within}/"), files)?;
            }
        } else if World::reads(&within) {
            let text = fs::File::open(&path)
                .and_then(|file| text::read(file, STATE_BYTES))
                .and_then(|text| {
                    text.ok_or_else(|| {
                        io::Error::other(format!(
                            "it is past the limit of {} MiB",
                            STATE_BYTES >> 20
                        ))
                    })
                });
            files.insert(within, text.map_err(unreadable(&path))?);
        }
    }
    Ok(())
}

/// A folder's entries, without the hidden ones.
fn list(folder: &Path) -> Result<Vec<PathBuf>, LibraryError> {
    let entries = fs::read_dir(folder).and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(unreadable(folder))?;
    paths.retain(|path| !name_of(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> LibraryError {
    move |error| LibraryError::Unreadable { path: path.to_owned(), error }
}
