//! A schema's regular expressions, and the steps that bound the work of a check.

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use super::problem::Problem;
use crate::limits::CHECK_STEPS;

/// Text that one step pays to read.
pub(super) const BYTES_A_STEP: usize = 256;

/// A match does not say how often it backtracked. So it is tried within each of these in turn,
/// and pays for the whole allowance first.
const BACKTRACKS: [usize; 5] = [16, 128, 1024, 8192, 65_536];

/// The work that a check has done.
#[derive(Clone, Copy, Default)]
pub(super) struct Steps(usize);

impl Steps {
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Box<Problem>> {
        self.0 = self.0.saturating_add(steps);
        if self.0 > CHECK_STEPS { Err(Problem::too_slow()) } else { Ok(()) }
    }
}

/// `\w` and its kin cover all of Unicode in Python, and only ASCII in JavaScript. A schema does not
/// say which wrote it, so an imported pattern matches if it does by either reading.
#[derive(Clone)]
pub(super) struct Pattern(Arc<Readings>);

struct Readings {
    text: String,
    first: Reading,
    /// JavaScript's, where it differs. Most calls match the first, and never need it.
    second: OnceLock<Option<Reading>>,
}

enum Reading {
    Linear(regex::Regex),
    Backtracking(String, Box<[OnceLock<Option<fancy_regex::Regex>>; BACKTRACKS.len()]>),
}

impl Pattern {
    /// A pattern without look-around, read in one way.
    pub(super) fn plain(text: &str) -> Option<Self> {
        let first = Reading::Linear(regex::Regex::new(text).ok()?);
        Some(Self(Arc::new(Readings { text: text.to_owned(), first, second: None.into() })))
    }

    pub(super) fn imported(text: &str) -> Option<Self> {
        let first = Reading::of(text).or_else(|| Reading::as_javascript(text))?;
        Some(Self(Arc::new(Readings { text: text.to_owned(), first, second: OnceLock::new() })))
    }

    pub(super) fn is_match(&self, text: &str, steps: &mut Steps) -> Result<bool, Box<Problem>> {
        if self.0.first.is_match(text, steps)? {
            return Ok(true);
        }
        let second = self.0.second.get_or_init(|| Reading::as_javascript(&self.0.text));
        second.as_ref().map_or(Ok(false), |it| it.is_match(text, steps))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl Reading {
    fn of(pattern: &str) -> Option<Self> {
        regex::Regex::new(pattern).ok().map(Self::Linear).or_else(|| {
            let tries = Box::<[OnceLock<_>; BACKTRACKS.len()]>::default();
            tries[0].get_or_init(|| backtracking(pattern, BACKTRACKS[0])).as_ref()?;
            Some(Self::Backtracking(pattern.to_owned(), tries))
        })
    }

    fn as_javascript(pattern: &str) -> Option<Self> {
        // JavaScript takes `[^]` for any character, and the hyphen of `[\w-.]` for itself.
        static LAX: LazyLock<regex::Regex> =
            LazyLock::new(|| regex::Regex::new(r"(\\[wdsWDS])-|\\.|\[\^\]").expect("it is valid"));
        let tidied = LAX.replace_all(pattern, |found: &regex::Captures<'_>| match found.get(1) {
            Some(class) => format!(r"{}\-", class.as_str()),
            None => found[0].replace("[^]", r"[\s\S]"),
        });
        let translated = jsonschema_regex::to_rust_regex(&tidied).ok();
        Some(translated.as_deref().unwrap_or(&tidied))
            .filter(|&it| it != pattern)
            .and_then(Self::of)
    }

    fn is_match(&self, text: &str, steps: &mut Steps) -> Result<bool, Box<Problem>> {
        let (pattern, tries) = match self {
            Self::Linear(regex) => return Ok(regex.is_match(text)),
            Self::Backtracking(pattern, tries) => (pattern, tries),
        };
        for (regex, most) in tries.iter().zip(BACKTRACKS) {
            // Each time that it backtracks, a look-ahead may read the text again.
            steps.spend(most * (1 + text.len() / BYTES_A_STEP))?;
            let regex = regex.get_or_init(|| backtracking(pattern, most));
            if let Some(Ok(found)) = regex.as_ref().map(|it| it.is_match(text)) {
                return Ok(found);
            }
        }
        steps.spend(usize::MAX).map(|()| false)
    }
}

fn backtracking(pattern: &str, most: usize) -> Option<fancy_regex::Regex> {
    fancy_regex::RegexBuilder::new(pattern).backtrack_limit(most).build().ok()
}
