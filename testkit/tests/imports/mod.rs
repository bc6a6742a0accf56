//! Which of a crate's files import which, read from their source.
//!
//! A file imports another if it names something that the other defines, through any number of
//! re-exports. To re-export is not to import. Unit tests do not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

/// The source of each module, by its path within `src`: `drive/rounds`, `drive`, or `` for the root.
pub(crate) type Sources = BTreeMap<String, String>;

/// Reads a crate's `src`.
pub(crate) fn sources(src: &Path) -> Sources {
    let (mut sources, mut folders) = (Sources::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(src.join(&folder)).unwrap().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            let module = match name.strip_suffix(".rs") {
                Some("lib" | "main" | "mod") => folder.clone(),
                Some("tests") => continue,
                Some(stem) => child(&folder, stem),
                None => {
                    folders.extend(entry.path().is_dir().then(|| child(&folder, &name)));
                    continue;
                }
            };
            sources.insert(module, fs::read_to_string(entry.path()).unwrap());
        }
    }
    sources
}

fn child(module: &str, name: &str) -> String {
    if module.is_empty() { name.to_owned() } else { format!("{module}/{name}") }
}

/// For each module within one folder, the others there that it imports. Paths are from that folder.
pub(crate) struct Imports(BTreeMap<String, BTreeSet<String>>);

impl Imports {
    /// `folder` is a module's path, and empty for the whole crate.
    pub(crate) fn within(folder: &str, sources: &Sources) -> Self {
        let modules = sources.iter().map(|(path, text)| (path.as_str(), Names::of(text))).collect();
        let relative =
            |module: &str| Some(Path::new(module).strip_prefix(folder).ok()?.to_str()?.to_owned());
        let imports = |(&module, names): (&&str, &Names)| {
            let defining = names.used.iter().filter_map(|path| resolve(&modules, module, path));
            let others = defining.filter(|it| it != module).filter_map(|it| relative(&it));
            Some((relative(module)?, others.collect()))
        };
        Self(modules.iter().filter_map(imports).collect())
    }

    /// Each import from a higher layer, and each module that has no layer. `layers` are the folder's
    /// own modules, lowest first. Its root file is `self`, which is the highest unless it is listed.
    pub(crate) fn upward(&self, layers: &[&str]) -> Vec<String> {
        let rank = |module: &str| match module.split('/').next() {
            Some("") => layers.iter().position(|it| *it == "self").or(Some(layers.len())),
            top => layers.iter().position(|it| Some(*it) == top),
        };
        let mut problems = Vec::new();
        for (module, imported) in &self.0 {
            let Some(own) = rank(module) else {
                problems.push(format!("`{module}` is in no layer"));
                continue;
            };
            let above = imported.iter().filter(|it| rank(it) > Some(own));
            problems
                .extend(above.map(|it| format!("`{module}` imports `{it}`, which is above it")));
        }
        problems
    }

    /// Each group of more than two modules that all lead to each other.
    pub(crate) fn circles(&self) -> BTreeSet<Vec<&str>> {
        let reach =
            BTreeMap::from_iter(self.0.keys().map(|it| (it.as_str(), self.reached_from(it))));
        let circle = |(module, reached): (&&str, &BTreeSet<_>)| {
            Vec::from_iter(reached.iter().copied().filter(|it| reach[it].contains(module)))
        };
        reach.iter().map(circle).filter(|it| it.len() > 2).collect()
    }

    fn reached_from<'a>(&'a self, module: &'a str) -> BTreeSet<&'a str> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![module]);
        while let Some(next) = pending.pop() {
            pending
                .extend(self.0[next].iter().map(String::as_str).filter(|it| reached.insert(*it)));
        }
        reached
    }
}

/// The module that defines what `path` names in the module `from`. None for another crate's.
fn resolve(modules: &BTreeMap<&str, Names>, from: &str, path: &[String]) -> Option<String> {
    let mut module = from.to_owned();
    for (index, name) in path.iter().enumerate() {
        module = match name.as_str() {
            "crate" => String::new(),
            "self" => module,
            "super" => module.rsplit_once('/').unwrap_or_default().0.to_owned(),
            _ if modules.contains_key(child(&module, name).as_str()) => child(&module, name),
            _ => {
                return match modules[module.as_str()].bound.get(name) {
                    // As in `use tempfile::tempfile`.
                    Some(bound) if bound[0] == *name => None,
                    Some(bound) => resolve(modules, &module, &[bound, &path[index + 1..]].concat()),
                    None => (index > 0).then_some(module),
                };
            }
        };
    }
    Some(module)
}

/// The paths in one file. They are read from tokens, so those within a macro count too.
#[derive(Default)]
struct Names {
    /// What each name from a `use` stands for.
    bound: BTreeMap<String, Vec<String>>,
    used: Vec<Vec<String>>,
}

impl Names {
    fn of(text: &str) -> Self {
        let mut names = Self::default();
        names.scan(text.parse().unwrap());
        // Any other lone word is a variable or a field, even if a module has its name.
        names.used.retain(|path| path.len() > 1 || names.bound.contains_key(&path[0]));
        names
    }

    fn scan(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                // With its body, if it has one: only unit tests do.
                (_, [_, _, after @ ..]) if is(first, "mod") => after,
                (_, [keyword, tree @ ..] | [TokenTree::Group(_), keyword, tree @ ..])
                    if is(first, "pub") && is(keyword, "use") =>
                {
                    self.bind(tree).1
                }
                // `pub(in crate::world)` says who may look, and imports nothing.
                (_, [TokenTree::Group(_), after @ ..]) if is(first, "pub") => after,
                (_, [next, ..]) if is(first, "use") && !is(next, "<") => {
                    let (paths, after) = self.bind(after);
                    self.used.extend(paths);
                    after
                }
                (TokenTree::Ident(_), _) => self.read_path(rest),
                (TokenTree::Group(group), _) => {
                    self.scan(group.stream());
                    after
                }
                _ => after,
            };
        }
    }

    /// Gives the tokens after the path.
    fn read_path<'a>(&mut self, tokens: &'a [TokenTree]) -> &'a [TokenTree] {
        let (mut path, mut rest) = (vec![tokens[0].to_string()], &tokens[1..]);
        while let [a, b, TokenTree::Ident(name), after @ ..] = rest
            && is(a, ":")
            && is(b, ":")
        {
            path.push(name.to_string());
            rest = after;
        }
        self.used.push(path);
        rest
    }

    /// Reads what follows a `use`, and gives its paths and the tokens after it.
    fn bind<'a>(&mut self, tokens: &'a [TokenTree]) -> (Vec<Vec<String>>, &'a [TokenTree]) {
        let (tree, after) = tokens.split_at(tokens.iter().position(|it| is(it, ";")).unwrap());
        let bound = use_tree(&[], tree);
        let paths = bound.iter().map(|(_, path)| path.clone()).collect();
        self.bound.extend(bound);
        (paths, after)
    }
}

/// Each name that a `use` binds, with its path.
fn use_tree(prefix: &[String], tokens: &[TokenTree]) -> Vec<(String, Vec<String>)> {
    let branch = |tokens: &[TokenTree]| {
        let words = tokens.iter().take_while(|it| !is(it, "as"));
        let words = words.filter(|it| matches!(it, TokenTree::Ident(_)) || is(it, "*"));
        let path = Vec::from_iter(prefix.iter().cloned().chain(words.map(ToString::to_string)));
        match tokens.last() {
            None => Vec::new(),
            Some(TokenTree::Group(group)) => use_tree(&path, &Vec::from_iter(group.stream())),
            Some(last) if is(last, "self") => vec![(prefix[prefix.len() - 1].clone(), path)],
            Some(last) => vec![(last.to_string(), path)],
        }
    };
    tokens.split(|it| is(it, ",")).flat_map(branch).collect()
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}
