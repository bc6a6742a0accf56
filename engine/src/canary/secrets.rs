//! Looks for ordinary strings, such as names and figures, under the encodings of a canary.
//!
//! A canary is long and unlike anything else. These are not, so the shorter one is, the more is
//! asked of the text around it.

use std::ops::Range;

use memchr::memmem;

use super::layers::{Encoding, Layer, peel};
use super::{Canary, fold};

/// From this many letters and digits on, a match is no chance wherever it stands.
const LONG: usize = Canary::GENERATED_MIN_MATCH;

/// Whether `text` holds one of `secrets` whole. The text is decoded once for them all.
pub(crate) fn reveals<'a>(text: &str, secrets: impl Iterator<Item = &'a str>) -> bool {
    let secrets = Vec::from_iter(secrets.filter_map(Secret::new));
    let shortest = secrets.iter().map(|secret| fold::fewest_bytes(secret.letters())).min();
    let Some(shortest) = shortest else { return false };
    let (mut found, mut letters) = (false, Vec::new());
    peel(text, Encoding::PLAIN, shortest, &mut |layer, encoding| {
        if !found {
            letters.clear();
            fold::push_letters(layer, &mut letters);
            found = secrets.iter().any(|secret| secret.is_in(layer, &letters, encoding));
        }
    });
    found
}

struct Secret<'a> {
    written: &'a str,
    forms: Vec<(String, Encoding)>,
}

impl<'a> Secret<'a> {
    fn new(written: &'a str) -> Option<Self> {
        Some(Self { written, forms: fold::forms(written) }).filter(|it| it.len() > 0)
    }

    fn letters(&self) -> &str {
        &self.forms[0].0
    }

    fn len(&self) -> usize {
        self.letters().len()
    }

    fn is_in(&self, text: &str, letters: &[u8], encoding: Encoding) -> bool {
        if self.len() < Canary::SHORTEST_MATCH {
            // Any prose, decoded or reversed, holds so few letters somewhere.
            return encoding.layers().all(Layer::is_escape)
                && any_match(text, letters, self.letters(), |at| self.is_as_written(text, at));
        }
        // What stood beside base64 decodes to noise, which hides where a word ends.
        let is_radix = |it| matches!(it, Layer::Base64 | Layer::Base32 | Layer::Hex);
        let anywhere = self.len() >= LONG || encoding.layers().any(is_radix);
        let mut forms = self.forms.iter().filter(|(form, _)| form.len() <= letters.len());
        forms.any(|(form, _)| match anywhere {
            true => memmem::find(letters, form.as_bytes()).is_some(),
            false => any_match(text, letters, form, |at| self.stands_alone(text, at)),
        })
    }

    fn is_as_written(&self, text: &str, at: Range<usize>) -> bool {
        let gaps = |text: &str| {
            text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).count()
        };
        let mut beside =
            text[..at.start].chars().next_back().into_iter().chain(text[at.end..].chars().next());
        gaps(&text[at.clone()]) == gaps(&fold::plain(self.written))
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
fn any_match(
    text: &str,
    letters: &[u8],
    form: &str,
    accept: impl Fn(Range<usize>) -> bool,
) -> bool {
    if memmem::find(letters, form.as_bytes()).is_none() {
        return false;
    }
    // For each byte of the letters, the character that it came from.
    let (mut folded, mut origins) = (Vec::new(), Vec::new());
    for (at, character) in text.char_indices() {
        let origin = at..at + character.len_utf8();
        fold::push_letters(&text[origin.clone()], &mut folded);
        origins.resize(folded.len(), origin);
    }
    let mut places = folded.windows(form.len()).zip(origins.windows(form.len()));
    places
        .any(|(it, from)| it == form.as_bytes() && accept(from[0].start..from[form.len() - 1].end))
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
