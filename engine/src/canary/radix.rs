//! Finds text hidden in base64, base32 or hex, wherever it starts and whatever surrounds it.
//!
//! A decoder crate wants a well-formed whole. Here every symbol of the alphabet is packed into one
//! bit stream, anything else being a separator, and the stream is read at each bit offset at which
//! a byte could start. Prose decodes to noise, so only stretches that are themselves text go on.

use super::encoding::Layer;
use super::fold::rot13_byte;

const SKIP: u8 = 0xff;

#[derive(Clone, Copy)]
pub(super) enum Spelling {
    AsWritten,
    /// In ROT13.
    Rotated,
}

pub(super) struct Alphabet {
    pub layer: Layer,
    bits: usize,
    /// Each byte's value, for each spelling.
    values: [[u8; 256]; 2],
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
    const fn new(layer: Layer, bits: usize, symbols: &[u8], others: &[u8]) -> Self {
        let mut values = [[SKIP; 256]; 2];
        let mut value = 0;
        while value < symbols.len() {
            values[0][symbols[value] as usize] = value as u8;
            values[0][others[value] as usize] = value as u8;
            values[1][rot13_byte(symbols[value]) as usize] = value as u8;
            values[1][rot13_byte(others[value]) as usize] = value as u8;
            value += 1;
        }
        Self { layer, bits, values }
    }

    /// The value of each symbol in `text`.
    pub(super) fn symbols(&self, text: &str, spelling: Spelling, out: &mut Vec<u8>) {
        let values = &self.values[spelling as usize];
        out.clear();
        out.resize(text.len(), 0);
        let mut len = 0;
        for byte in text.bytes() {
            out[len] = values[usize::from(byte)];
            len += usize::from(out[len] != SKIP);
        }
        out.truncate(len);
    }

    /// Calls `found` with each stretch of at least `shortest` bytes that decodes to text, and with
    /// the length of the longest secret that there is room for in it.
    pub(super) fn decode(
        &self,
        symbols: &[u8],
        shortest: usize,
        packed: &mut Vec<u8>,
        found: &mut dyn FnMut(&str, usize),
    ) {
        let room = symbols.len() * self.bits / 8;
        if room < shortest {
            return;
        }
        match self.bits {
            4 => pack::<4>(symbols, packed),
            5 => pack::<5>(symbols, packed),
            _ => pack::<6>(symbols, packed),
        }
        // A symbol can start only at a multiple of its width.
        let step = 1 << self.bits.trailing_zeros();
        let offsets = (0..8).step_by(step).fold(0u8, |mask, offset| mask | 0x80 >> offset);
        let mut resume = [0; 8];
        each_candidate(packed, offsets, shortest, |at, offset| {
            if at >= resume[offset] {
                let (len, letters) = measure(bytes_at(&packed[at..], offset));
                resume[offset] = at + len;
                // However it is encoded further, a secret takes as many letters as it has.
                if letters >= shortest {
                    let bytes = Vec::from_iter(bytes_at(&packed[at..], offset).take(len));
                    found(&String::from_utf8_lossy(&bytes), letters.min(room));
                }
            }
        });
    }
}

/// Packs eight symbols into as many bytes as each has bits, and pads the end with ones.
fn pack<const BITS: usize>(symbols: &[u8], packed: &mut Vec<u8>) {
    let (groups, rest) = symbols.as_chunks::<8>();
    let mut last = [(1 << BITS) - 1; 8];
    last[..rest.len()].copy_from_slice(rest);
    packed.clear();
    packed.resize((groups.len() + 1) * BITS + 16, 0xff);
    let squeezed = |group: &[u8; 8]| {
        // Neighbours are joined in pairs, then those in pairs, and then the two halves.
        let ones = u64::from_be_bytes(*group);
        let twos = (ones & 0xff00_ff00_ff00_ff00) >> (8 - BITS) | ones & 0x00ff_00ff_00ff_00ff;
        let fours =
            (twos & 0xffff_0000_ffff_0000) >> (16 - 2 * BITS) | twos & 0x0000_ffff_0000_ffff;
        ((fours >> 32 << (4 * BITS) | fours & 0xffff_ffff) << (64 - 8 * BITS)).to_be_bytes()
    };
    let places = packed.as_chunks_mut::<BITS>().0;
    for (place, group) in places.iter_mut().zip(groups) {
        place.copy_from_slice(&squeezed(group)[..BITS]);
    }
    places[groups.len()].copy_from_slice(&squeezed(&last)[..BITS]);
}

/// Visits the places where `shortest` bytes of text may start: a byte index, and a bit offset.
///
/// Bit `p` of each word below speaks of the byte that starts at bit `p` of the stream, so one
/// operation tests every offset of several bytes. The test lets through all text and little noise.
fn each_candidate(
    packed: &[u8],
    offsets: u8,
    shortest: usize,
    mut visit: impl FnMut(usize, usize),
) {
    // Of 16 bytes, the last ten are only looked ahead into.
    const STRIDE: usize = 6;
    let wanted = u64::from_be_bytes([offsets; 8]) << (64 - 8 * STRIDE);
    let (mut carried, mut at) = (0u128, 0);
    while let Some(bytes) = packed[at..].first_chunk() {
        let b7 = u128::from_be_bytes(*bytes);
        let (b6, b5, b4, b3) = (b7 << 1, b7 << 2, b7 << 3, b7 << 4);
        let ascii = !b7 & (b6 | b5 | !b4 & b3);
        let follower = b7 & !b6;
        let two = b7 & b6 & follower << 8;
        let three = two & b5 & follower << 16;
        let four = three & b4 & !b3 & follower << 24;
        let (two, three) = (two & !b5, three & !b4);
        let starts = ascii | two | three | four;
        let inside = (two | three | four) >> 8 | (three | four) >> 16 | four >> 24;
        let text = starts | inside | carried;
        carried = (inside | carried) << (8 * STRIDE);
        let runs = if shortest >= 8 {
            let pairs = text & text << 8;
            let quads = pairs & pairs << 16;
            starts & quads & quads << 32
        } else {
            (1..shortest).fold(starts, |runs, byte| runs & text << (8 * byte))
        };
        let mut runs = (runs >> 64) as u64 & wanted;
        while runs != 0 {
            let bit = runs.leading_zeros() as usize;
            runs &= !(1 << (63 - bit));
            visit(at + bit / 8, bit % 8);
        }
        at += STRIDE;
    }
}

/// The bytes that start `offset` bits into `packed`.
fn bytes_at(packed: &[u8], offset: usize) -> impl Iterator<Item = u8> {
    packed.array_windows().map(move |pair| (u16::from_be_bytes(*pair) << offset >> 8) as u8)
}

/// How many of the first bytes are text, and how many of those could be part of a secret.
fn measure(mut bytes: impl Iterator<Item = u8>) -> (usize, usize) {
    let (mut len, mut letters) = (0, 0);
    while let Some(first @ (0x08..0x10 | 0x20..0x80 | 0xc2..0xf5)) = bytes.next() {
        let width = (first.leading_ones() as usize).max(1);
        if !bytes.by_ref().take(width - 1).all(|follower| follower >> 6 == 0b10) {
            break;
        }
        len += width;
        letters += if width > 1 { width } else { usize::from(first.is_ascii_alphanumeric()) };
    }
    (len, letters)
}
