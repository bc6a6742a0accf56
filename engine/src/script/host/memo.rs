//! What built-ins keep so as not to work it out again. None of it changes a result or a cost.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use regex::{Regex, RegexBuilder};
use regex_automata::util::pool::{Pool, PoolGuard};

use crate::canary::{Decoded, Secret};
use crate::limits::{PATTERN_BYTES, PATTERNS_KEPT, SECRETS_KEPT};

/// A longer secret is most likely the agent's text, which will not come again.
const LONGEST_SECRET_KEPT: usize = 256;

/// How many of a call's latest texts stay decoded.
const TEXTS_KEPT: usize = 4;

type Compiled = Arc<OnceLock<Result<Regex, regex::Error>>>;

/// Each pattern is compiled once for all threads, when it is first used.
static PATTERNS: LazyLock<Mutex<HashMap<Box<str>, Compiled>>> = LazyLock::new(Mutex::default);

/// A call borrows a shelf, so that what it looks up there takes no lock.
static SHELVES: LazyLock<Pool<Shelf>> = LazyLock::new(|| Pool::new(Shelf::default));

#[derive(Default)]
struct Shelf {
    /// Clones, which share the compiled pattern and have scratch space of their own.
    patterns: HashMap<Box<str>, Regex>,
    secrets: HashMap<Box<str>, Arc<Secret>>,
}

#[derive(Default)]
pub(crate) struct Memo {
    shelf: Option<PoolGuard<'static, Shelf, fn() -> Shelf>>,
    decoded: Vec<Decoded>,
}

impl Memo {
    fn shelf(&mut self) -> &mut Shelf {
        self.shelf.get_or_insert_with(|| SHELVES.get())
    }

    pub(crate) fn with_pattern<T>(
        &mut self,
        pattern: &str,
        search: impl FnOnce(&Regex) -> T,
    ) -> Result<T, regex::Error> {
        let patterns = &mut self.shelf().patterns;
        match patterns.get(pattern) {
            Some(known) => Ok(search(known)),
            None => Ok(search(keep(patterns, PATTERNS_KEPT, pattern, compile(pattern)?))),
        }
    }

    pub(crate) fn secret(&mut self, written: &str) -> Arc<Secret> {
        let secrets = &mut self.shelf().secrets;
        if let Some(known) = secrets.get(written) {
            return known.clone();
        }
        let secret = Arc::new(Secret::new(written));
        if written.len() <= LONGEST_SECRET_KEPT {
            keep(secrets, SECRETS_KEPT, written, secret.clone());
        }
        secret
    }

    /// A text with what is hidden in it, which stays decoded while it is among the latest.
    pub(crate) fn decoded(&mut self, text: &str) -> &mut Decoded {
        let index = self.decoded.iter().position(|it| it.text() == text).unwrap_or_else(|| {
            self.decoded.truncate(TEXTS_KEPT - 1);
            self.decoded.insert(0, Decoded::new(text));
            0
        });
        &mut self.decoded[index]
    }
}

#[cold]
fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    let compiled = {
        let mut all = PATTERNS.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all.get(pattern).cloned();
        known.unwrap_or_else(|| keep(&mut all, PATTERNS_KEPT, pattern, Arc::default()).clone())
    };
    compiled.get_or_init(|| RegexBuilder::new(pattern).size_limit(PATTERN_BYTES).build()).clone()
}

/// Adds an entry to a cache, which starts afresh once it holds `most`.
fn keep<'c, T>(cache: &'c mut HashMap<Box<str>, T>, most: usize, key: &str, value: T) -> &'c T {
    if cache.len() >= most {
        cache.clear();
    }
    cache.entry(key.into()).or_insert(value)
}
