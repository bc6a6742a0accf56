//! Peels up to two layers of encoding off a text, in every way that could apply.

use std::ops::Range;

use super::encoding::{Encoding, Layer};
use super::radix::{ALPHABETS, STANDARD_BASE64};
use super::{escapes, fold};

/// How many encodings deep a secret is looked for. Case, separators and typography are free.
const DEPTH: usize = 2;

/// A longer text is decoded anew for each search, since its layers may take many times its size.
const LONGEST_KEPT: usize = 64 << 10;

/// A text, or one that was hidden in it.
#[derive(Clone, Copy)]
pub(crate) struct Peeled<'a> {
    pub plain: &'a str,
    /// Its letters and digits, in lower case.
    pub letters: &'a [u8],
    pub encoding: Encoding,
}

/// A text with what is hidden in it, so that any number of searches decode it once.
pub(crate) struct Decoded {
    text: String,
    /// It holds each layer in which a secret of this many bytes or more could be.
    shortest: usize,
    layers: Vec<Kept>,
    plain: String,
    letters: Vec<u8>,
}

struct Kept {
    plain: Range<usize>,
    letters: Range<usize>,
    encoding: Encoding,
    reach: usize,
}

impl Decoded {
    pub(crate) fn new(text: &str) -> Self {
        let (layers, plain, letters) = Default::default();
        Self { text: text.to_owned(), shortest: usize::MAX, layers, plain, letters }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Visits just what [`each_layer`] would.
    pub(crate) fn each_layer(&mut self, shortest: usize, mut visit: impl FnMut(Peeled<'_>)) {
        if self.text.len() > LONGEST_KEPT {
            return each_layer(&self.text, shortest, visit);
        }
        if shortest < self.shortest {
            self.decode(shortest);
        }
        for Kept { plain, letters, encoding, .. } in
            self.layers.iter().filter(|it| it.reach >= shortest)
        {
            let (plain, letters) = (&self.plain[plain.clone()], &self.letters[letters.clone()]);
            visit(Peeled { plain, letters, encoding: *encoding });
        }
    }

    fn decode(&mut self, shortest: usize) {
        let Self { text, layers, plain, letters, .. } = self;
        layers.clear();
        plain.clear();
        letters.clear();
        peel(text, Encoding::PLAIN, shortest..usize::MAX, &mut |layer, encoding, reach| {
            let (first, first_letter) = (plain.len(), letters.len());
            plain.push_str(layer);
            fold::push_letters(layer, letters);
            let (plain, letters) = (first..plain.len(), first_letter..letters.len());
            layers.push(Kept { plain, letters, encoding, reach });
        });
        self.shortest = shortest;
    }
}

/// Calls `visit` with `text` and with each text of `shortest` bytes or more hidden in it.
pub(super) fn each_layer(text: &str, shortest: usize, mut visit: impl FnMut(Peeled<'_>)) {
    let mut letters = Vec::new();
    peel(text, Encoding::PLAIN, shortest..usize::MAX, &mut |plain, encoding, _| {
        letters.clear();
        fold::push_letters(plain, &mut letters);
        visit(Peeled { plain, letters: &letters, encoding });
    });
}

/// `sought` goes from the length of the shortest secret to the text's reach: the length of the
/// longest for which it would have been peeled at all. `visit` is given each layer's reach.
///
/// Reversal and ROT13 are tried here only over another encoding: as the innermost layer they are
/// cheaper to apply to the secret.
fn peel(
    text: &str,
    outer: Encoding,
    sought: Range<usize>,
    visit: &mut dyn FnMut(&str, Encoding, usize),
) {
    let (plain, shortest) = (fold::plain(text), sought.start);
    visit(&plain, outer, sought.end);
    // No encoding is shorter than what it encodes.
    let reach = sought.end.min(plain.len().saturating_sub(1));
    if outer.depth() >= DEPTH || reach < shortest {
        return;
    }
    let outermost = outer.depth() == 0;
    let mut descend = |inner: &str, encoding, most: usize| {
        peel(inner, encoding, shortest..reach.min(most), visit)
    };

    if escapes::may_have_escape(&plain) {
        let mut unescape = |text: &str, outer: Encoding, most| {
            if let Some((inner, layer)) = escapes::unescape(text) {
                descend(&inner, outer.over(layer), most);
            }
        };
        unescape(&plain, outer, reach);
        if outermost {
            unescape(&fold::reversed(&plain), outer.over(Layer::Reversed), reach);
            unescape(&fold::rot13(&plain), outer.over(Layer::Rot13), reach);
            // Separators inside the escapes themselves: `% 5 A`.
            let is_spread =
                |it: &&[u8; 2]| escapes::may_start_escape(it[0]) && is_separator(it[1].into());
            let spread = plain.as_bytes().array_windows().filter(is_spread).count();
            if spread >= shortest {
                unescape(&plain.replace(is_separator, ""), outer, spread);
            }
        }
    }

    // Hex and its kin take at least four symbols for three bytes.
    let room = plain.len() * 3 / 4;
    if room < shortest {
        return;
    }
    let dashes = memchr::memchr2_iter(b'-', b'_', plain.as_bytes()).nth(1).is_some();
    let disguises = [None, Some(Layer::Reversed), Some(Layer::Rot13)];
    for alphabet in ALPHABETS.iter().chain(dashes.then_some(&STANDARD_BASE64)) {
        let mut read = |text: &str| {
            for &disguise in &disguises[..if outermost { 3 } else { 1 }] {
                alphabet.decode(text, disguise, shortest, &mut |inner, most| {
                    let encoding = disguise.into_iter().fold(outer, Encoding::over);
                    descend(inner, encoding.over(alphabet.layer), most.min(room));
                });
            }
        };
        read(&plain);
        if alphabet.layer == Layer::Hex {
            without_0x(&plain).iter().for_each(|text| read(text));
        }
    }
}

fn is_separator(c: char) -> bool {
    c.is_ascii_whitespace() || matches!(c, '.' | '-' | '_' | ',' | '|')
}

/// In `0x5a 0x71` the zeros are not digits of the data, also when it is reversed or in ROT13.
fn without_0x(plain: &str) -> Vec<String> {
    let has_two = |a, b| memchr::memchr2_iter(a, b, plain.as_bytes()).nth(1).is_some();
    if !has_two(b'0', b'0') || plain.is_ascii() && !has_two(b'x', b'X') && !has_two(b'k', b'K') {
        return Vec::new();
    }
    let mut letters = Vec::new();
    fold::push_letters(plain, &mut letters);
    let letters = str::from_utf8(&letters).expect("whole characters were pushed");
    // One mark only shifts the digits after it, and every shift is tried anyway.
    let is_repeated = |mark: &&str| letters.contains(mark) && letters.matches(mark).count() > 1;
    let marks = ["0x", "x0", "0k"].into_iter().filter(is_repeated);
    marks.map(|mark| letters.replace(mark, "")).collect()
}
