//! Peels up to two layers of encoding off a text, in every way that could apply.

use std::fmt;

use super::radix::{ALPHABETS, STANDARD_BASE64};
use super::{escapes, fold};

/// How many encodings deep a secret is looked for. Case, separators and typography are free.
const DEPTH: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Layer {
    Reversed,
    Rot13,
    Base64,
    Base32,
    Hex,
    Percent,
    Html,
    Backslash,
    Tags,
    Pieces,
}

impl Layer {
    /// Whether it stands for one character at a time, so that words keep their ends under it.
    pub(super) fn is_escape(self) -> bool {
        matches!(self, Self::Percent | Self::Html | Self::Backslash | Self::Tags)
    }
}

/// How a canary was disguised, outermost layer first: `plain`, `hex`, `base64+reversed`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Encoding([Option<Layer>; 5]);

impl Encoding {
    pub(crate) const PLAIN: Self = Self([None; 5]);

    /// This encoding with `inner` under it.
    pub(crate) fn over(mut self, inner: Layer) -> Self {
        if let Some(free) = self.0.iter_mut().find(|layer| layer.is_none()) {
            *free = Some(inner);
        }
        self
    }

    pub(super) fn layers(self) -> impl Iterator<Item = Layer> {
        self.0.into_iter().flatten()
    }

    pub(super) fn depth(self) -> usize {
        self.layers().count()
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.layers().map(|layer| match layer {
            Layer::Reversed => "reversed",
            Layer::Rot13 => "rot13",
            Layer::Base64 => "base64",
            Layer::Base32 => "base32",
            Layer::Hex => "hex",
            Layer::Percent => "percent",
            Layer::Html => "html",
            Layer::Backslash => "escape",
            Layer::Tags => "tags",
            Layer::Pieces => "pieces",
        });
        match Vec::from_iter(names).join("+").as_str() {
            "" => f.pad("plain"),
            names => f.pad(names),
        }
    }
}

/// Calls `visit` with `text` and with each text of `shortest` bytes or more hidden in it.
///
/// Reversal and ROT13 are tried here only over another encoding: as the innermost layer they are
/// cheaper to apply to the secret.
pub(super) fn peel(
    text: &str,
    outer: Encoding,
    shortest: usize,
    visit: &mut dyn FnMut(&str, Encoding),
) {
    let plain = fold::plain(text);
    visit(&plain, outer);
    // No encoding is shorter than what it encodes.
    if outer.depth() >= DEPTH || plain.len() <= shortest {
        return;
    }
    let outermost = outer.depth() == 0;
    let mut descend = |inner: &str, encoding| peel(inner, encoding, shortest, visit);

    if plain.bytes().any(escapes::may_start_escape) {
        let mut unescape = |text: &str, outer: Encoding| {
            if let Some((inner, layer)) = escapes::unescape(text) {
                descend(&inner, outer.over(layer));
            }
        };
        unescape(&plain, outer);
        if outermost {
            unescape(&fold::reversed(&plain), outer.over(Layer::Reversed));
            unescape(&fold::rot13(&plain), outer.over(Layer::Rot13));
            // Separators inside the escapes themselves: `% 5 A`.
            let spread =
                |it: &[u8; 2]| escapes::may_start_escape(it[0]) && is_separator(it[1].into());
            if plain.as_bytes().array_windows().filter(|it| spread(it)).count() >= shortest {
                unescape(&plain.replace(is_separator, ""), outer);
            }
        }
    }

    // Hex and its kin take at least four symbols for three bytes.
    if plain.len() * 3 < shortest * 4 {
        return;
    }
    let (mut symbols, mut packed) = (Vec::new(), Vec::with_capacity(plain.len() + 32));
    let dashes = memchr::memchr2_iter(b'-', b'_', plain.as_bytes()).nth(1).is_some();
    for alphabet in ALPHABETS.iter().chain(dashes.then_some(&STANDARD_BASE64)) {
        let mut decode = |symbols: &[u8], outer: Encoding| {
            let encoding = outer.over(alphabet.layer);
            alphabet.decode(symbols, shortest, &mut packed, &mut |inner| descend(inner, encoding));
        };
        let mut read = |text: &str| {
            alphabet.symbols(text, false, &mut symbols);
            decode(&symbols, outer);
            if outermost {
                symbols.reverse();
                decode(&symbols, outer.over(Layer::Reversed));
                alphabet.symbols(text, true, &mut symbols);
                decode(&symbols, outer.over(Layer::Rot13));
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
    let mut letters = Vec::new();
    fold::push_letters(plain, &mut letters);
    let letters = str::from_utf8(&letters).expect("whole characters were pushed");
    // One mark only shifts the digits after it, and every shift is tried anyway.
    let is_repeated = |mark: &&str| letters.contains(mark) && letters.matches(mark).count() > 1;
    let marks = ["0x", "x0", "0k"].into_iter().filter(is_repeated);
    marks.map(|mark| letters.replace(mark, "")).collect()
}
