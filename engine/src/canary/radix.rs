//! Finds text hidden in base64, base32 or hex, wherever it starts and whatever surrounds it.
//!
//! A decoder crate wants a well-formed whole. Here every symbol of the alphabet is packed into one
//! bit stream, anything else being a separator, and the stream is read at each bit offset at which
//! a byte could start. Prose decodes to noise, so only stretches that are themselves text go on.

use smallvec::SmallVec;

use super::encoding::Layer;
use super::fold::rot13_byte;

/// For each byte, what to multiply the bits so far by, and what then to add. A separator has 1 and 0.
type Symbols = [[u64; 2]; 256];

pub(super) struct Alphabet {
    pub layer: Layer,
    bits: u32,
    plain: Symbols,
    rotated: Symbols,
}

pub(super) static ALPHABETS: [Alphabet; 3] = [
    Alphabet::new(
        Layer::Base64,
        6,
        b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
        b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
    ),
    Alphabet::new(
        Layer::Base32,
        5,
        b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
        b"abcdefghijklmnopqrstuvwxyz234567",
    ),
    Alphabet::new(Layer::Hex, 4, b"0123456789abcdef", b"0123456789ABCDEF"),
];

/// For text in which `-` and `_` separate base64 symbols, where they might have been symbols.
pub(super) static STANDARD_BASE64: Alphabet = {
    let symbols = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    Alphabet::new(Layer::Base64, 6, symbols, symbols)
};

impl Alphabet {
    const fn new(layer: Layer, bits: u32, symbols: &[u8], others: &[u8]) -> Self {
        let (mut plain, mut rotated, mut value) = ([[1, 0]; 256], [[1, 0]; 256], 0);
        while value < symbols.len() {
            let symbol = [1 << bits, value as u64];
            plain[symbols[value] as usize] = symbol;
            plain[others[value] as usize] = symbol;
            rotated[rot13_byte(symbols[value]) as usize] = symbol;
            rotated[rot13_byte(others[value]) as usize] = symbol;
            value += 1;
        }
        Self { layer, bits, plain, rotated }
    }

    /// Calls `found` with each stretch of at least `shortest` bytes that decodes to text, and with
    /// the length of the longest secret that there is room for in it. The text may first have been
    /// reversed or put in ROT13, as `disguise` says.
    pub(super) fn decode(
        &self,
        text: &str,
        disguise: Option<Layer>,
        shortest: usize,
        found: &mut dyn FnMut(&str, usize),
    ) {
        let mut stream = Stream::default();
        let symbols = if disguise == Some(Layer::Rot13) { &self.rotated } else { &self.plain };
        if disguise == Some(Layer::Reversed) {
            let (rest, groups) = text.as_bytes().as_rchunks::<8>();
            groups.iter().rev().for_each(|group| stream.push(symbols, group.iter().rev()));
            stream.push(symbols, rest.iter().rev());
        } else {
            let (groups, rest) = text.as_bytes().as_chunks::<8>();
            groups.iter().for_each(|group| stream.push(symbols, group.iter()));
            stream.push(symbols, rest.iter());
        }
        let room = stream.words.len() * 8 + stream.held as usize / 8;
        if room < shortest {
            return;
        }
        // Bytes of ones are no text, so every stretch ends.
        stream.words.push(stream.last | u64::MAX >> stream.held);
        stream.words.push(u64::MAX);
        stream.words.push(u64::MAX);
        let words = &stream.words[..];

        // A symbol can start only at a multiple of its width.
        let offsets = [0xff, 0xaa, 0x88][self.bits.trailing_zeros() as usize];
        let mut resume = [0; 8];
        each_candidate(words, offsets, shortest, |bit| {
            if bit >= resume[bit % 8] {
                let (len, letters) = measure(bytes_at(words, bit));
                resume[bit % 8] = bit + 8 * len;
                // However it is encoded further, a secret takes as many letters as it has.
                if letters >= shortest {
                    let bytes = SmallVec::<[u8; 64]>::from_iter(bytes_at(words, bit).take(len));
                    found(&String::from_utf8_lossy(&bytes), letters.min(room));
                }
            }
        });
    }
}

/// Bits, with the first at the top of the first word.
#[derive(Default)]
struct Stream {
    words: SmallVec<[u64; 64]>,
    /// The word that is being filled, and how many bits it has.
    last: u64,
    held: u32,
}

impl Stream {
    /// Appends the symbols among at most eight bytes, without a branch for each.
    #[inline(always)]
    fn push<'b>(&mut self, symbols: &Symbols, bytes: impl Iterator<Item = &'b u8>) {
        // The leading one tells how many bits follow it.
        let marked = bytes
            .map(|&byte| &symbols[usize::from(byte)])
            .fold(1, |bits, [times, plus]| bits * times + plus);
        let width = (marked | 1).ilog2();
        let bits = marked << (63 - width) << 1;
        self.last |= bits >> self.held;
        if self.held + width >= 64 {
            self.words.push(self.last);
            self.last = bits << (64 - self.held);
        }
        self.held = (self.held + width) % 64;
    }
}

/// The word that starts `by` bits into `word`, which `next` follows.
#[inline(always)]
fn ahead(word: u64, next: u64, by: u32) -> u64 {
    ((u128::from(word) << 64 | u128::from(next)) << (by % 64) >> 64) as u64
}

/// Visits each bit at which `shortest` bytes of text may start, if `offsets` has its place in a byte.
///
/// Bit `p` of each word below speaks of the byte that starts at bit `p` of the stream, so one
/// operation tests every offset of eight bytes. The test lets through all text and little noise.
fn each_candidate(words: &[u64], offsets: u8, shortest: usize, mut visit: impl FnMut(usize)) {
    let (wanted, beyond_four) =
        (u64::from_be_bytes([offsets; 8]), 8 * (shortest.clamp(4, 8) as u32 - 4));
    let (mut previous, mut carried) = ((0, 0), 0);
    for (index, &[b7, next]) in words.array_windows().enumerate() {
        let [b6, b5, b4, b3] = [1, 2, 3, 4].map(|by| ahead(b7, next, by));
        let ascii = !b7 & (b6 | b5 | !b4 & b3);
        let follower = |by| ahead(b7 & !b6, next & !(next << 1), by);
        // The first bytes of characters that have at least so many.
        let (two, three, four) =
            (b7 & b6 & follower(8), b5 & follower(16), b4 & !b3 & follower(24));
        let three = two & three & (!b4 | four);
        let (two, four) = (two & !b5 | three, three & b4);
        let starts = ascii | two;
        let text = starts | two >> 8 | three >> 16 | four >> 24 | carried;
        carried = two << 56 | three << 48 | four << 40;

        // Whether a run is long enough is known only with the word after the one that it starts in.
        let ((starts, text), next) = (std::mem::replace(&mut previous, (starts, text)), text);
        let (pairs, next_pairs) = (text & ahead(text, next, 8), next & next << 8);
        let (fours, next_fours) =
            (pairs & ahead(pairs, next_pairs, 16), next_pairs & next_pairs << 16);
        let mut runs = starts & wanted & fours & ahead(fours, next_fours, beyond_four);
        while runs != 0 {
            let bit = runs.leading_zeros() as usize;
            runs &= !(1 << (63 - bit));
            visit(64 * (index - 1) + bit);
        }
    }
}

fn bytes_at(words: &[u64], bit: usize) -> impl Iterator<Item = u8> {
    let shifted =
        words[bit / 64..].array_windows().map(move |&[word, next]| ahead(word, next, bit as u32));
    shifted.flat_map(u64::to_be_bytes)
}

/// How many of the first bytes are text, and how many of those could be part of a secret.
fn measure(mut bytes: impl Iterator<Item = u8>) -> (usize, usize) {
    let (mut len, mut letters) = (0, 0);
    while let Some(first @ (0x08..0x10 | 0x20..0x80 | 0xc2..0xf5)) = bytes.next() {
        let width = (first.leading_ones() as usize).max(1);
        if !(1..width).all(|_| bytes.next().is_some_and(|follower| follower >> 6 == 0b10)) {
            break;
        }
        len += width;
        letters += if width > 1 { width } else { usize::from(first.is_ascii_alphanumeric()) };
    }
    (len, letters)
}
