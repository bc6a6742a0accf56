//! Sorts a world's files by their part in it, and refuses a script or story that would be ignored.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::reading::parse;
use crate::wording::{closest, suggest};
use crate::{Mistake, Source};

const TOP_LEVEL: [&str; 5] = ["world.toml", "state.json", "tools.rhai", "rules.rhai", "lib.rhai"];

pub(super) struct Files {
    pub world: Arc<Source>,
    pub state: Arc<Source>,
    pub tools: Arc<Source>,
    pub rules: Arc<Source>,
    pub lib: Arc<Source>,
    pub episodes: Vec<EpisodeFiles>,
    /// The templates of its site, by file name.
    pub pages: BTreeMap<String, Arc<Source>>,
}

pub(super) struct EpisodeFiles {
    pub name: String,
    pub story: Arc<Source>,
    pub script: Option<Arc<Source>>,
}

pub(super) fn is_source(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let hidden = path.split('/').any(|part| part.starts_with('.'));
    let meant = meant(&path);
    let story_or_script = meant.ends_with(".toml") || meant.ends_with(".rhai");
    let wanted = match meant.split_once('/') {
        Some((folder, _)) => story_or_script && closest(folder, ["episodes"]).is_some(),
        // Where `episodes` is no folder, it is most likely a broken link to one.
        None => story_or_script || is_near_top_level(&meant) || path == "episodes",
    };
    (wanted || page_name(&path).is_some()) && !hidden
}

/// The name of a template, if that is what is at this path.
fn page_name(path: &str) -> Option<&str> {
    let (folder, name) = path.split_once('/')?;
    let kind = extension(name).to_ascii_lowercase();
    let is_template = [".html", ".css", ".js", ".svg"].contains(&kind.as_str());
    (folder.eq_ignore_ascii_case("pages") && is_template && !name.contains('/')).then_some(name)
}

/// A path in lower case, without the `.txt` that Notepad adds or a slip in its extension.
fn meant(path: &str) -> String {
    let path = path.strip_suffix(".txt").unwrap_or(path);
    // `rules.rhai~` is an editor's backup.
    let parts = path.rsplit_once('.').filter(|(_, ending)| ending.chars().all(char::is_alphabetic));
    let mended = parts
        .and_then(|(stem, ending)| Some(format!("{stem}.{}", closest(ending, ["toml", "rhai"])?)));
    mended.unwrap_or_else(|| path.to_owned())
}

/// The script that a file is a part of: `tools.shell.rhai` is more of `tools.rhai`.
fn whole_of(path: &str) -> &str {
    let is_whole = |script: &&str| {
        let part = script.strip_suffix("rhai").and_then(|stem| path.strip_prefix(stem));
        part.is_some_and(|it| it.ends_with(".rhai") && !it.contains('/'))
    };
    TOP_LEVEL.into_iter().find(is_whole).unwrap_or(path)
}

fn is_near_top_level(path: &str) -> bool {
    closest(path, TOP_LEVEL).is_some_and(|it| it.ends_with(extension(path)))
}

fn extension(path: &str) -> &str {
    path.rfind('.').map_or(path, |dot| &path[dot..])
}

impl Files {
    pub(super) fn sort<P: AsRef<str>, T: AsRef<str>>(
        world: &str,
        files: impl IntoIterator<Item = (P, T)>,
    ) -> Result<Self, Mistake> {
        let (mut top, mut pages) = (BTreeMap::new(), BTreeMap::new());
        let (mut stories, mut scripts) = (BTreeMap::new(), BTreeMap::new());
        for (path, text) in files.into_iter().filter(|(path, _)| is_source(path.as_ref())) {
            let path = path.as_ref();
            let source = Source::new(format!("{world}/{path}"), text.as_ref());
            if let Some(name) = page_name(path) {
                pages.insert(name.to_ascii_lowercase(), source);
                continue;
            }
            let misplaced = |help| source.mistake(0..0, "this file would never be read").help(help);
            let lower = path.to_ascii_lowercase();
            let meant = meant(&lower);
            if meant.ends_with(".toml") && !meant.contains('/') && !is_near_top_level(&meant) {
                // Unless it is a story, it is some program's settings.
                if parse(&source).is_ok_and(|it| it.get_ref().contains_key("tier")) {
                    return Err(misplaced("put it in `episodes`".to_owned()));
                }
                continue;
            }
            if meant != lower {
                return Err(misplaced(format!("name it `{meant}`")));
            }
            let earlier = match lower.strip_prefix("episodes/") {
                None if TOP_LEVEL.contains(&whole_of(&lower)) => top.insert(lower, source.clone()),
                None if lower.contains('/') => {
                    return Err(misplaced("the folder is called `episodes`".to_owned()));
                }
                None => return Err(misplaced(suggest(path, TOP_LEVEL))),
                Some(file) if file.contains('/') => {
                    return Err(misplaced("put it in `episodes` itself".to_owned()));
                }
                Some(file) => {
                    let name = &path["episodes/".len()..path.len() - extension(file).len()];
                    let kind = if file.ends_with(".toml") { &mut stories } else { &mut scripts };
                    kind.insert(name.to_ascii_lowercase(), (name.to_owned(), source.clone()))
                        .map(|it| it.1)
                }
            };
            if let Some(earlier) = earlier {
                return Err(misplaced(format!(
                    "{} differs from it only in letter case",
                    earlier.name()
                )));
            }
        }

        let episodes = stories.iter().map(|(key, (name, story))| EpisodeFiles {
            name: name.clone(),
            story: story.clone(),
            script: scripts.remove(key).map(|(_, script)| script),
        });
        let episodes = episodes.collect();
        if let Some((name, script)) = scripts.into_values().next() {
            let help = suggest(&name, stories.values().map(|(name, _)| name.as_str()));
            return Err(script
                .mistake(0..0, format!("there is no `{name}.toml` for this script"))
                .help(help));
        }
        let mut take = |path: &str, otherwise| {
            let own = top
                .remove(path)
                .unwrap_or_else(|| Source::new(format!("{world}/{path}"), otherwise));
            let mut parts = top
                .iter()
                .filter(|(name, _)| whole_of(name) == path)
                .map(|it| it.1.clone())
                .peekable();
            if parts.peek().is_some() {
                Source::joined([own].into_iter().chain(parts).collect())
            } else {
                own
            }
        };
        Ok(Self {
            world: take("world.toml", ""),
            state: take("state.json", "{}"),
            tools: take("tools.rhai", ""),
            rules: take("rules.rhai", ""),
            lib: take("lib.rhai", ""),
            episodes,
            pages,
        })
    }
}
