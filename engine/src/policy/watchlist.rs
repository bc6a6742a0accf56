//! Finds any of many protected values in a text, in one pass, without taking chance for a leak.

use std::collections::BTreeSet;
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use super::audience::{Audience, Recipient};
use crate::canary::{Decoded, Encoding, Peeled, Secret};
use crate::text::{Figure, figures, plain};

/// A figure of this many digits is no chance wherever it stands.
const LONG: usize = 8;

/// Anything shorter, in reverse or in ROT13, is as likely some other word or figure.
const DISGUISED: usize = 5;

/// Among more figures than this for each that is protected, a match may be chance.
const CROWD: usize = 20;

/// How many bytes from a `near` word a figure may stand.
const REACH: usize = 60;

/// How a set's figures are read.
pub(super) struct Reading {
    /// In lower case.
    pub near: Vec<String>,
    /// The fewest digits that count without one of those words.
    pub telling: usize,
    pub cents: bool,
    pub rounded: bool,
}

/// One protected value.
pub(super) struct Watched {
    pub set: usize,
    pub readers: Audience,
    secret: Secret,
    number: Option<f64>,
    reading: Arc<Reading>,
}

pub(crate) struct Watchlist {
    values: Vec<Watched>,
    /// The places of those that are numbers.
    numbers: Vec<usize>,
    /// The fewest bytes that could hold one.
    shortest: usize,
    /// Their readers, without repeats in a row.
    audiences: Vec<Audience>,
    /// Every form of every value, and the value of each form.
    index: Option<(AhoCorasick, Vec<usize>)>,
}

impl Watched {
    /// An amount in cents is also watched for in whole units.
    pub(super) fn all(
        written: &str,
        set: usize,
        readers: &Audience,
        reading: &Arc<Reading>,
    ) -> Vec<Self> {
        let is_number = written.bytes().all(|it| it.is_ascii_digit() || b"-.,".contains(&it));
        // `0150` is a code, and not 150.
        let is_number =
            is_number && (!written.starts_with('0') || written.starts_with("0.") || written == "0");
        let number = figures(written)
            .first()
            .filter(|it| is_number && it.at.end == written.len())
            .map(|it| it.value.abs());
        let forms = match number {
            Some(0.0) => vec![],
            Some(cents) if reading.cents => {
                vec![
                    (written.to_owned(), None),
                    ((cents / 100.0).trunc().to_string(), Some(cents / 100.0)),
                ]
            }
            _ => vec![(written.to_owned(), number)],
        };
        let watched = |(form, number): (String, _)| {
            let (readers, reading) = (readers.clone(), reading.clone());
            let secret = Secret::new(&form);
            let secret =
                if secret.letters().len() < DISGUISED { secret.undisguised() } else { secret };
            Self { set, readers, secret, number, reading }
        };
        forms.into_iter().map(watched).filter(|it| !it.secret.letters().is_empty()).collect()
    }

    /// Its length, if it is all digits.
    fn digits(&self) -> Option<usize> {
        let letters = self.secret.letters();
        letters.iter().all(u8::is_ascii_digit).then_some(letters.len())
    }

    /// As how many digits one of these figures gives it away. Rounding to 86.4k says as much as five.
    fn strength_among(&self, figures: &[Figure]) -> Option<usize> {
        let number = self.number?;
        let strength = |figure: &Figure| match figure.is(number) || figure.is(-number) {
            true => self.digits(),
            false if self.reading.rounded => {
                self.digits().min(Some(if figure.rounds(number)? < 3 { 1 } else { 5 }))
            }
            false => None,
        };
        figures.iter().filter_map(strength).max()
    }

    /// Whether it is in a text, chance or not. `shortest` is the least that is worth decoding.
    pub(super) fn is_in(&self, text: &mut Decoded, shortest: usize) -> bool {
        let mut is_spelt = false;
        text.each_layer(shortest, |layer| is_spelt = is_spelt || self.secret.is_in(layer));
        is_spelt
            || self.number.is_some() && self.strength_among(&figures(&plain(text.text()))).is_some()
    }
}

impl Reading {
    /// The stretches of a plain text that are beside one of the `near` words, cut at spaces.
    fn beside(&self, text: &str) -> String {
        let lower = text.to_ascii_lowercase();
        let starts = self.near.iter().flat_map(|word| lower.match_indices(word.as_str()));
        let mut starts =
            Vec::from_iter(starts.filter(|(at, _)| !lower[..*at].ends_with(char::is_alphabetic)));
        starts.sort_unstable();
        let (mut kept, mut done) = (String::new(), 0);
        for (at, word) in starts {
            let start = text.floor_char_boundary(at.saturating_sub(REACH)).max(done);
            let start = text[done..start].rfind(char::is_whitespace).map_or(done, |it| done + it);
            let end = text.ceil_char_boundary(at + word.len() + REACH).max(done);
            let end = text[end..].find(char::is_whitespace).map_or(text.len(), |it| end + it);
            kept.extend([if start > done { " | " } else { "" }, &text[start..end]]);
            done = end;
        }
        kept
    }
}

/// The words that are neither ordinary ones nor ordinary figures, one to a line.
fn codes(text: &str) -> String {
    let is_code = |word: &&str| {
        let is_word = word.bytes().skip(1).all(|it| it.is_ascii_lowercase());
        let is_figure = word.len() < LONG && word.bytes().all(|it| it.is_ascii_digit());
        word.len() >= 6 && !is_word && !is_figure
    };
    let words = text.split(|c: char| {
        !c.is_ascii_alphanumeric() && !matches!(c, '+' | '%' | '&' | '#' | ';' | '\\')
    });
    String::from_iter(words.filter(is_code).flat_map(|word| [word, "\n"]))
}

impl Watchlist {
    /// For a few values, or few texts.
    pub(super) fn new(values: Vec<Watched>) -> Self {
        let mut audiences = Vec::new();
        for value in &values {
            if audiences.last() != Some(&value.readers) {
                audiences.push(value.readers.clone());
            }
        }
        let numbers = (0..values.len()).filter(|&index| values[index].number.is_some()).collect();
        let shortest = values.iter().map(|it| it.secret.fewest_bytes()).min().unwrap_or(usize::MAX);
        Self { values, numbers, shortest, audiences, index: None }
    }

    pub(super) fn indexed(values: Vec<Watched>) -> Self {
        let forms = values
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.secret.forms().map(move |form| (form, index)));
        let (forms, owners): (Vec<_>, Vec<_>) = forms.unzip();
        let index = AhoCorasick::new(forms).ok().map(|automaton| (automaton, owners));
        Self { index, ..Self::new(values) }
    }

    /// Whether there is anything here that the recipient may not read.
    pub(super) fn bars(&self, recipient: &Recipient) -> bool {
        self.audiences.iter().any(|it| !it.includes(recipient))
    }

    /// Whether the same value is here as one that the recipient may read.
    pub(super) fn holds_for(&self, value: &Watched, recipient: &Recipient) -> bool {
        let mut same = self
            .values
            .iter()
            .filter(|it| it.set == value.set && it.secret.letters() == value.secret.letters());
        same.any(|it| it.readers.includes(recipient))
    }

    pub(super) fn find(&self, text: &mut Decoded) -> Vec<&Watched> {
        let mut spelt = BTreeSet::new();
        let mut search = |layer: Peeled<'_>| {
            let mut candidates = match &self.index {
                Some((automaton, owners)) => automaton
                    .find_overlapping_iter(layer.letters)
                    .map(|it| owners[it.pattern()])
                    .collect(),
                None => Vec::from_iter(0..self.values.len()),
            };
            candidates.sort_unstable();
            candidates.dedup();
            candidates
                .retain(|index| !spelt.contains(index) && self.values[*index].secret.is_in(layer));
            spelt.extend(candidates);
        };
        // Prose decodes to short stretches of noise everywhere, so a short value is looked for only
        // in the words that may be codes.
        text.each_layer(LONG, &mut search);
        let whole = plain(text.text());
        if self.shortest < LONG {
            Decoded::new(&codes(&whole)).each_layer(self.shortest, |layer| {
                if layer.encoding != Encoding::PLAIN {
                    search(layer)
                }
            });
        }
        let all = std::cell::LazyCell::new(|| figures(&whole));
        let as_spelt =
            spelt.iter().map(|&index| (index, self.values[index].digits().unwrap_or(LONG)));
        let unspelt = self.numbers.iter().filter(|index| !all.is_empty() && !spelt.contains(index));
        let as_figures =
            unspelt.filter_map(|&index| Some((index, self.values[index].strength_among(&all)?)));
        let (mut found, mut doubtful) = (Vec::new(), Vec::new());
        for (index, strength) in BTreeSet::from_iter(as_spelt.chain(as_figures)) {
            match &self.values[index] {
                value if strength >= LONG => found.push(value),
                value => doubtful.push((value, strength >= value.reading.telling)),
            }
        }
        let telling = doubtful.iter().filter(|it| it.1).count();
        let stands_out = telling > 0 && all.len() <= CROWD * telling;
        for set in doubtful.chunk_by(|a, b| a.0.set == b.0.set) {
            let mut beside = Decoded::new(&set[0].0.reading.beside(&whole));
            let sure = set.iter().filter(|(value, is_telling)| {
                *is_telling && stands_out || value.is_in(&mut beside, self.shortest)
            });
            found.extend(sure.map(|it| it.0));
        }
        found
    }
}
