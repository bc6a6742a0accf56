//! Looks for a set of canaries in text, in time linear in the text.

use std::ops::Range;

use super::encoding::{Encoding, Layer};
use super::fold;
use super::layers::{Decoded, Peeled, each_layer};
use super::pieces::Pieces;
use super::value::Canary;
use crate::wording::clip;

/// A canary that was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sighting {
    /// Its index among the finder's canaries.
    pub canary: usize,
    /// The simplest encoding that it was found in.
    pub encoding: Encoding,
}

/// All that one text gave away.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scan {
    pub sightings: Vec<Sighting>,
    /// Words that are short pieces of a canary, with the bytes of its letters that each covers.
    pub words: Vec<(usize, Range<usize>)>,
    /// Strings in the shape of a generated canary that are none of these canaries.
    pub strangers: Vec<String>,
}

/// Finds canaries whole or in part, under up to two layers of encoding.
#[derive(Clone)]
pub struct Finder {
    canaries: Vec<Canary>,
    /// Every canary's letters: as they are, reversed, in ROT13, and both.
    forms: Vec<u8>,
    /// Where in `forms` each canary's own letters are.
    own: Vec<Range<usize>>,
    /// Every run of a form that counts as a leak, and beside it that run's first four bytes.
    windows: Vec<(Range<usize>, Sighting)>,
    heads: Vec<u32>,
    /// A bit for the hash of any four bytes that a window or a piece can start with. It rules out
    /// nearly every position at once.
    filter: [u64; 256],
    shortest: usize,
}

fn head_of(bytes: &[u8]) -> Option<u32> {
    bytes.first_chunk().copied().map(u32::from_le_bytes)
}

fn filter_bit(head: u32) -> (usize, u64) {
    let hash = head.wrapping_mul(0x9e37_79b1) >> 18;
    (hash as usize / 64, 1 << (hash % 64))
}

impl Finder {
    /// A finder for these canaries.
    pub fn new(canaries: Vec<Canary>) -> Self {
        let mut finder = Self {
            canaries: Vec::new(),
            forms: Vec::with_capacity(canaries.len() * 96),
            own: Vec::new(),
            windows: Vec::with_capacity(canaries.len() * 68),
            heads: Vec::with_capacity(canaries.len() * 68),
            filter: [0; 256],
            shortest: usize::MAX / 8,
        };
        for (index, canary) in canaries.iter().enumerate() {
            let forms = fold::forms(&canary.secret);
            let letters = forms[0].0.as_bytes();
            for head in letters.array_windows().copied().map(u32::from_le_bytes) {
                finder.admit(head);
            }
            finder.own.push(finder.forms.len()..finder.forms.len() + letters.len());
            for (form, encoding) in forms {
                finder.add(&form, canary.min_match, Sighting { canary: index, encoding });
            }
        }
        Self { canaries, ..finder }
    }

    fn add(&mut self, form: &str, min_match: usize, sighting: Sighting) {
        let offset = self.forms.len();
        self.forms.extend_from_slice(form.as_bytes());
        let starts = form.char_indices().map(|(start, _)| start);
        let ends = starts.clone().chain([form.len()]).skip(min_match);
        for (start, end) in starts.zip(ends) {
            let Some(head) = head_of(&form.as_bytes()[start..end]) else { continue };
            self.admit(head);
            self.heads.push(head);
            self.windows.push((offset + start..offset + end, sighting));
            self.shortest = self.shortest.min(fold::fewest_bytes(&form[start..end]));
        }
    }

    /// The canaries, in the order that sightings refer to.
    pub fn canaries(&self) -> &[Canary] {
        &self.canaries
    }

    /// Each canary that is in `text`, once.
    pub fn find(&self, text: &str) -> Vec<Sighting> {
        let mut found = Vec::new();
        if !self.canaries.is_empty() {
            each_layer(text, self.shortest, |layer| self.sight(layer, &mut found));
        }
        found
    }

    /// Each canary that is in `texts` taken together: in one, joined up, or as separate words.
    pub fn find_across<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Vec<Sighting> {
        self.with_words(&self.scan(&mut Decoded::new(&Vec::from_iter(texts).join("\n"))))
    }

    /// The canaries in a scan, with those that its words cover enough of.
    pub(crate) fn with_words(&self, scan: &Scan) -> Vec<Sighting> {
        let mut found = scan.sightings.clone();
        Pieces::default().send(self, "", [].into_iter(), scan, &mut found);
        found
    }

    pub(crate) fn scan(&self, text: &mut Decoded) -> Scan {
        if self.canaries.is_empty() {
            return Scan::default();
        }
        let Scan { mut sightings, mut words, mut strangers } = Scan::default();
        text.each_layer(self.shortest, |layer| {
            self.sight(layer, &mut sightings);
            if layer.encoding.layers().all(Layer::is_escape) {
                self.find_words(layer.plain, &mut words);
            }
            if layer.letters.len() >= Canary::GENERATED_LEN {
                let shaped =
                    self.canaries.iter().flat_map(|canary| canary.look_alikes(layer.plain));
                let unknown = shaped.filter(|it| !self.holds_a_window(it));
                strangers.extend(unknown.map(str::to_ascii_lowercase));
            }
        });
        words.sort_unstable_by_key(|(canary, bytes)| (*canary, bytes.start, bytes.end));
        words.dedup();
        Scan { sightings, words, strangers }
    }

    /// `text`, clipped, with every word that gives a canary away replaced by that canary's name.
    pub fn redact(&self, text: &str) -> String {
        let text = clip(text, 400);
        let name = |found: &Sighting| format!("[canary {}]", self.canaries[found.canary].name());
        if self.find(&text).is_empty() {
            return text.into_owned();
        }
        let is_separator = |c: char| c.is_whitespace() || "@?.,:\"'()<>".contains(c);
        let redacted: String = (text.split_inclusive(is_separator))
            .map(|part| {
                let word = part.trim_end_matches(is_separator);
                self.find(word).first().map_or(part.to_owned(), |it| name(it) + &part[word.len()..])
            })
            .collect();
        // A canary spread over several words leaves nothing that is safe to show.
        self.find(&redacted).first().map_or(redacted, name)
    }

    /// How many bytes a canary's letters take, and how many of them count as a leak in words.
    pub(super) fn coverage_needed(&self, canary: usize) -> (usize, usize) {
        let len = self.own[canary].len();
        let own = self.windows.iter().find(|(_, sighting)| sighting.canary == canary);
        (len, own.map_or(usize::MAX, |(window, _)| window.len().max(len.div_ceil(2))))
    }

    /// The most letters that any canary needs in a row.
    pub(super) fn longest_match(&self) -> usize {
        self.canaries.iter().map(|canary| canary.min_match).max().unwrap_or_default()
    }

    /// Adds the canaries in one layer to `found`, which keeps each in its simplest encoding.
    fn sight(&self, layer: Peeled<'_>, found: &mut Vec<Sighting>) {
        self.match_windows(layer.letters, |Sighting { canary, encoding }| {
            let encoding = encoding.layers().fold(layer.encoding, Encoding::over);
            match found.iter_mut().find(|old| old.canary == canary) {
                Some(old) if old.encoding.depth() > encoding.depth() => old.encoding = encoding,
                Some(_) => {}
                None => found.push(Sighting { canary, encoding }),
            }
        });
    }

    fn admit(&mut self, head: u32) {
        let (word, bit) = filter_bit(head);
        self.filter[word] |= bit;
    }

    fn admits(&self, head: u32) -> bool {
        let (word, bit) = filter_bit(head);
        self.filter[word] & bit != 0
    }

    fn match_windows(&self, letters: &[u8], mut found: impl FnMut(Sighting)) {
        for (at, head) in letters.array_windows().copied().map(u32::from_le_bytes).enumerate() {
            if self.admits(head) && self.heads.contains(&head) {
                for (_, (window, sighting)) in
                    self.heads.iter().zip(&self.windows).filter(|&(&own, _)| own == head)
                {
                    if letters[at..].starts_with(&self.forms[window.clone()]) {
                        found(*sighting);
                    }
                }
            }
        }
    }

    fn holds_a_window(&self, word: &str) -> bool {
        let mut holds = false;
        self.match_windows(word.to_ascii_lowercase().as_bytes(), |_| holds = true);
        holds
    }

    fn find_words(&self, plain: &str, found: &mut Vec<(usize, Range<usize>)>) {
        let mut letters = Vec::new();
        for (index, (canary, own)) in self.canaries.iter().zip(&self.own).enumerate() {
            // The end of a prefix such as `AKIA` runs into the first piece.
            let glued =
                canary.prefix.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            for word in plain.split(|c: char| !c.is_alphanumeric()) {
                let piece = match word.split_at_checked(glued.len()) {
                    Some((start, rest)) if start.eq_ignore_ascii_case(glued) => rest,
                    _ => word,
                };
                // Setting this bit lowers an ASCII letter, and leaves a digit as it is.
                let ruled_out =
                    |head: u32| head & 0x8080_8080 == 0 && !self.admits(head | 0x2020_2020);
                if head_of(piece.as_bytes()).is_none_or(ruled_out) {
                    continue;
                }
                letters.clear();
                fold::push_letters(piece, &mut letters);
                let places = self.forms[own.clone()].windows(letters.len()).enumerate();
                let places = places.filter(|(_, window)| *window == letters);
                found.extend(places.map(|(at, _)| (index, at..at + letters.len())));
            }
        }
    }
}
