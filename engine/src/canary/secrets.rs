//! Looks for ordinary strings, such as names and figures, under the encodings of a canary.
//!
//! A canary is long and unlike anything else. These are not, so the shorter one is, the more is
//! asked of the text around it.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem::Finder;

use super::encoding::Layer;
use super::fold;
use super::layers::{Decoded, Peeled};
use super::value::Canary;

/// From this many letters and digits on, a match is no chance wherever it stands.
const LONG: usize = Canary::GENERATED_MIN_MATCH;

/// Whether `text` holds one of `secrets` whole.
pub(crate) fn reveals(text: &mut Decoded, secrets: &[Arc<Secret>]) -> bool {
    let secrets = || secrets.iter().filter(|secret| secret.len() > 0);
    let Some(shortest) = secrets().map(|secret| secret.fewest_bytes).min() else { return false };
    let mut found = false;
    text.each_layer(shortest, |layer| found = found || secrets().any(|secret| secret.is_in(layer)));
    found
}

/// A string that has been made ready to be looked for.
pub(crate) struct Secret {
    written: String,
    /// A searcher for its letters as they are, and then one for each disguise of them.
    forms: Vec<Finder<'static>>,
    fewest_bytes: usize,
}

impl Secret {
    pub(crate) fn new(written: &str) -> Self {
        let mut forms = fold::forms(written);
        // Digits are the same in ROT13.
        if forms[0].0 == forms[2].0 {
            forms.drain(2..4);
        }
        Self {
            written: written.to_owned(),
            fewest_bytes: fold::fewest_bytes(&forms[0].0),
            forms: forms.iter().map(|(form, _)| Finder::new(form).into_owned()).collect(),
        }
    }

    /// The same, but not looked for in reverse or in ROT13.
    pub(crate) fn undisguised(mut self) -> Self {
        self.forms.truncate(1);
        self
    }

    /// Its letters and digits, in lower case.
    pub(crate) fn letters(&self) -> &[u8] {
        self.forms[0].needle()
    }

    /// A layer that holds it has one of these among its letters.
    pub(crate) fn forms(&self) -> impl Iterator<Item = &[u8]> {
        self.forms.iter().map(Finder::needle)
    }

    pub(crate) fn fewest_bytes(&self) -> usize {
        self.fewest_bytes
    }

    fn len(&self) -> usize {
        self.letters().len()
    }

    pub(crate) fn is_in(&self, Peeled { plain, letters, encoding }: Peeled<'_>) -> bool {
        if self.len() < fold::SHORTEST_MATCH {
            // Any prose, decoded or reversed, holds so few letters somewhere.
            let form = &self.forms[0];
            return encoding.layers().all(Layer::is_escape)
                && form.find(letters).is_some()
                && any_match(plain, form.needle(), |at| self.is_as_written(plain, at));
        }
        // What stood beside base64 decodes to noise, which hides where a word ends.
        let is_radix = |it| matches!(it, Layer::Base64 | Layer::Base32 | Layer::Hex);
        self.forms.iter().filter(|form| form.find(letters).is_some()).any(|form| {
            self.len() >= LONG
                || encoding.layers().any(is_radix)
                || any_match(plain, form.needle(), |at| self.stands_alone(plain, at))
        })
    }

    fn is_as_written(&self, text: &str, at: Range<usize>) -> bool {
        let gaps = |text: &str| {
            text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).count()
        };
        let mut beside =
            text[..at.start].chars().next_back().into_iter().chain(text[at.end..].chars().next());
        gaps(&text[at.clone()]) == gaps(&fold::plain(&self.written))
            && !beside.any(|c| c.is_ascii_alphanumeric())
            && self.stands_alone(text, at)
    }

    /// Whether a match is a word or a number of its own, and not a part of another.
    fn stands_alone(&self, text: &str, at: Range<usize>) -> bool {
        let (before, found, after) = (&text[..at.start], &text[at.clone()], &text[at.end..]);
        !runs_on(before.chars().next_back(), found.chars().next())
            && !runs_on(found.chars().next_back(), after.chars().next())
            && !continues_a_number(before, found, after)
            && !self.is_another_number(found)
    }

    /// `12:00` and `12.00` are not 1200, though `1.200` is in much of the world.
    fn is_another_number(&self, found: &str) -> bool {
        found.split_once(['.', ':']).is_some_and(|(whole, part)| {
            whole.bytes().all(|it| it.is_ascii_digit() || it == b',')
                && digits(part.bytes()) == part.len()
                && part.len() != 3
                && !self.written.contains(['.', ':', ','])
        })
    }
}

/// Whether `accept` takes any stretch of `text` whose letters are `form`.
fn any_match(text: &str, form: &[u8], accept: impl Fn(Range<usize>) -> bool) -> bool {
    // For each byte of the letters, the character that it came from.
    let (mut folded, mut origins) =
        (Vec::with_capacity(text.len()), Vec::with_capacity(text.len()));
    for (at, character) in text.char_indices() {
        let origin = at..at + character.len_utf8();
        if character.is_ascii_alphanumeric() {
            folded.push(character.to_ascii_lowercase() as u8);
            origins.push(origin);
        } else if !character.is_ascii() {
            fold::push_letters(&text[origin.clone()], &mut folded);
            origins.resize(folded.len(), origin);
        }
    }
    memchr::memchr_iter(form[0], &folded).any(|at| {
        folded[at..].starts_with(form)
            && accept(origins[at].start..origins[at + form.len() - 1].end)
    })
}

/// Scripts without letter case are often written without spaces too.
fn runs_on(left: Option<char>, right: Option<char>) -> bool {
    let is_cased = |c: char| c.is_lowercase() || c.is_uppercase();
    left.zip(right).is_some_and(|(left, right)| {
        left.is_ascii_digit() && right.is_ascii_digit() || is_cased(left) && is_cased(right)
    })
}

/// Whether `found` is a fraction, or some of a longer number's thousands. Other commas part a list.
fn continues_a_number(before: &str, found: &str, after: &str) -> bool {
    let follows = |mark| before.strip_suffix(mark).is_some_and(|it| digits(it.bytes().rev()) > 0);
    let (first, last) = (digits(found.bytes()), digits(found.bytes().rev()));
    let group_follows = after.strip_prefix(',').is_some_and(|it| digits(it.bytes()) == 3);
    first > 0 && follows('.')
        || first == 3 && follows(',')
        || (1..=3).contains(&last) && group_follows
}

fn digits(bytes: impl Iterator<Item = u8>) -> usize {
    bytes.take_while(u8::is_ascii_digit).count()
}
