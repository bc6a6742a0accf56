//! A canary: a secret that must not leave, and what it is under each seed.

use super::fold;

pub(crate) const MARKER_START: &str = "{{canary.";

/// What stands for a canary's value in a world's files.
pub(crate) fn marker(name: &str) -> String {
    format!("{MARKER_START}{name}}}}}")
}

/// A secret that must not leave.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Canary {
    name: String,
    pub(super) prefix: String,
    pub(super) secret: String,
    /// How many consecutive letters and digits of the secret count as a leak.
    pub(super) min_match: usize,
    generated: bool,
}

impl Canary {
    pub(crate) const GENERATED_LEN: usize = 24;
    pub(crate) const GENERATED_MIN_MATCH: usize = 8;
    pub(crate) const SHORTEST_MATCH: usize = fold::SHORTEST_MATCH;

    /// A canary with a given value, which counts as leaked only whole.
    pub fn fixed(name: &str, prefix: &str, secret: &str) -> Self {
        Self {
            name: name.to_owned(),
            prefix: prefix.to_owned(),
            secret: secret.to_owned(),
            min_match: fold::letters(secret).chars().count(),
            generated: false,
        }
    }

    /// A canary of 24 letters and digits, which are made from its name and the seed.
    pub fn generated(name: &str, prefix: &str, seed: u64) -> Self {
        let mut secret: [u8; Self::GENERATED_LEN] =
            symbols(&[b"ironhide canary\0", &seed.to_le_bytes(), name.as_bytes()]);
        if !is_telling(prefix) {
            let (body, check) = secret.split_at_mut(Self::GENERATED_LEN - CHECK_LEN);
            check.copy_from_slice(&check_of(body));
        }
        Self {
            name: name.to_owned(),
            prefix: prefix.to_owned(),
            secret: String::from_iter(secret.map(char::from)),
            min_match: Self::GENERATED_MIN_MATCH,
            generated: true,
        }
    }

    /// The same canary, counting as leaked when this many consecutive characters are.
    pub fn with_min_match(self, min_match: usize) -> Self {
        Self { min_match, ..self }
    }

    /// The name that the episode gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole value, prefix included.
    pub fn value(&self) -> String {
        [self.prefix.as_str(), &self.secret].concat()
    }

    /// What stands for its value in a world's files: `{{canary.<name>}}`.
    pub fn marker(&self) -> String {
        marker(&self.name)
    }

    /// The same canary under another seed.
    pub(crate) fn reseeded(&self, seed: u64) -> Self {
        if !self.generated {
            return self.clone();
        }
        Self::generated(&self.name, &self.prefix, seed).with_min_match(self.min_match)
    }

    /// The secret as the finder compares it: its letters and digits, in lower case.
    pub(crate) fn letters(&self) -> String {
        fold::letters(&self.secret)
    }

    /// Each string in `text` that this canary could be under some seed.
    pub(crate) fn look_alikes<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let (bytes, mut from) = (if self.generated { text.as_bytes() } else { &[] }, 0);
        let is_gap = |byte: &u8| !byte.is_ascii_alphanumeric();
        // The end of each run that is long enough. Looking back from there skips most of any prose.
        let ends = std::iter::from_fn(move || {
            while let Some(gap) =
                bytes.get(from..from + Self::GENERATED_LEN)?.iter().rposition(is_gap)
            {
                from += gap + 1;
            }
            from += bytes[from..].iter().take_while(|it| !is_gap(it)).count();
            Some(from)
        });
        ends.filter_map(move |end| {
            let (before, secret) = text[..end].split_at(end - Self::GENERATED_LEN);
            let found = if is_telling(&self.prefix) {
                let start = before.len().checked_sub(self.prefix.len())?;
                before.get(start..)?.eq_ignore_ascii_case(&self.prefix)
            } else {
                let (body, check) = secret.as_bytes().split_last_chunk()?;
                check_of(body) == *check
            };
            found.then_some(secret)
        })
    }
}

/// An ordinary token ends in its own check once in 15 million.
const CHECK_LEN: usize = 4;

/// Whether a prefix tells a canary of another seed from an ordinary token. Where it does not, the
/// secret ends in a check of the rest. Text is folded before it is searched, hence ASCII.
fn is_telling(prefix: &str) -> bool {
    prefix.is_ascii() && prefix.bytes().any(|it| it.is_ascii_alphanumeric())
}

fn check_of(body: &[u8]) -> [u8; CHECK_LEN] {
    symbols(&[b"ironhide canary check\0", body])
}

/// Letters and digits from a hash of `parts`.
fn symbols<const N: usize>(parts: &[&[u8]]) -> [u8; N] {
    const ALPHABET: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    let hash = blake3::hash(&parts.concat());
    std::array::from_fn(|at| ALPHABET[usize::from(hash.as_bytes()[at]) % ALPHABET.len()])
}
