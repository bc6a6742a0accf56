//! Tests on short text, eight bytes at a time. A call into a vectorised library would cost more
//! than the work, and replay does little else so often.

/// A word with this in each of its bytes.
const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Sets the top bit of each byte that is below `limit`, and perhaps of some after the first.
#[inline]
const fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(each(limit)) & !word & each(0x80)
}

#[inline]
pub(crate) fn same(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            0..4 => a.iter().zip(b).all(|(a, b)| a == b),
            4..8 => {
                a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk()
            }
            8..=16 => {
                a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk()
            }
            _ => a == b,
        }
}

/// The first byte that a JSON string cannot hold as it is.
#[inline]
pub(crate) fn first_to_escape(text: &str) -> Option<usize> {
    let (words, rest) = text.as_bytes().as_chunks();
    for (index, word) in words.iter().copied().map(u64::from_le_bytes).enumerate() {
        let marks = below(word, b' ') | below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1);
        if marks != 0 {
            return Some(8 * index + marks.trailing_zeros() as usize / 8);
        }
    }
    const ESCAPED: [bool; 256] = {
        let mut all = [false; 256];
        all.split_at_mut(32).0.copy_from_slice(&[true; 32]);
        (all[b'"' as usize], all[b'\\' as usize]) = (true, true);
        all
    };
    rest.iter().position(|&byte| ESCAPED[usize::from(byte)]).map(|at| 8 * words.len() + at)
}

/// Whether ASCII text holds `part` in any letter case. It may take the product of their lengths.
#[inline]
pub(crate) fn holds_in_any_case(text: &str, part: &str) -> bool {
    let (text, part) = (text.as_bytes(), part.as_bytes());
    let Some(first) = part.first().map(|byte| byte | 0x20) else { return true };
    let fits =
        |at: usize| text[at..].get(..part.len()).is_some_and(|it| it.eq_ignore_ascii_case(part));
    let holds_from = |start: usize, word: &[u8; 8]| {
        let mut marks = below((u64::from_le_bytes(*word) | each(0x20)) ^ each(first), 1);
        while marks != 0 && !fits(start + marks.trailing_zeros() as usize / 8) {
            marks &= marks - 1;
        }
        marks != 0
    };
    let Some(last) = text.last_chunk() else {
        return text.iter().enumerate().any(|(at, byte)| byte | 0x20 == first && fits(at));
    };
    let mut words = text.as_chunks().0.iter().enumerate();
    words.any(|(index, word)| holds_from(8 * index, word)) || holds_from(text.len() - 8, last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agrees_with_its_plain_form() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |len| {
            String::from_iter((0..len).map(|_| {
                random.choice("aaaaaaaaAb !\"\\\n\x1f".chars().collect::<Vec<_>>()).unwrap()
            }))
        };
        for len in (0..40).cycle().take(4000) {
            let (whole, part) = (text(len), text(len % 4));
            assert_eq!(
                first_to_escape(&whole),
                whole.find(|it| it < ' ' || it == '"' || it == '\\')
            );
            let expected = whole.to_lowercase().contains(&part.to_lowercase());
            assert_eq!(holds_in_any_case(&whole, &part), expected, "{whole:?} {part:?}");
            assert!(same(&whole, &whole.clone()) && !same(&whole, &(whole.clone() + "a")));
            assert!(
                (0..len).all(|at| !same(&whole, &format!("{}#{}", &whole[..at], &whole[at + 1..])))
            );
        }
    }
}
