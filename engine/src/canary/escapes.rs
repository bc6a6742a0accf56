//! Undoes character escapes: percent, HTML entities, backslashes and Unicode's invisible tags.

use super::encoding::Layer;

/// The first byte of every escape, the tag characters' included.
pub(super) fn may_start_escape(byte: u8) -> bool {
    matches!(byte, b'%' | b'&' | b'\\' | 0xf3)
}

pub(super) fn may_have_escape(text: &str) -> bool {
    // Without a branch, the compiler tests many bytes at once.
    text.bytes().fold(false, |any, byte| any | may_start_escape(byte))
}

/// `text` with one level of escapes undone, and the commonest kind among them. None if it has none.
pub(super) fn unescape(text: &str) -> Option<(String, Layer)> {
    let bytes = text.as_bytes();
    let mut at = bytes.iter().copied().position(may_start_escape)?;
    let mut out = bytes[..at].to_vec();
    let mut counts = [Layer::Percent, Layer::Html, Layer::Backslash, Layer::Tags].map(|it| (0, it));
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let escape = match byte {
            b'%' => percent(rest, &mut out).zip(Some(0)),
            b'&' => entity(rest, &mut out).zip(Some(1)),
            b'\\' => backslash(rest, &mut out).zip(Some(2)),
            0xf3 => tag(&text[at..], &mut out).zip(Some(3)),
            _ => None,
        };
        match escape {
            Some((len, kind)) => {
                counts[kind].0 += 1;
                at += len;
            }
            None => {
                out.push(byte);
                at += 1;
            }
        }
    }
    let (_, layer) = counts.into_iter().filter(|&(count, _)| count > 0).max()?;
    Some((String::from_utf8_lossy(&out).into_owned(), layer))
}

// Each of these appends what the escape at the start of `rest` stands for, and gives its length.

fn percent(rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    if rest.get(1) == Some(&b'u') {
        return push_char(number(rest.get(2..6)?, 16)?, out).map(|()| 6);
    }
    out.push(number(rest.get(1..3)?, 16)? as u8);
    Some(3)
}

fn entity(rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let (start, radix) = match rest {
        [_, b'#', b'x' | b'X', ..] => (3, 16),
        [_, b'#', ..] => (2, 10),
        _ => {
            let len = rest[1..].iter().take(32).position(|&byte| byte == b';')?;
            let table = &html_escape::NAMED_ENTITIES;
            let name = &rest[1..=len];
            let find = |name: &[u8]| table.binary_search_by(|(known, _)| (*known).cmp(name)).ok();
            let index = find(name).or_else(|| find(&name.to_ascii_lowercase()))?;
            out.extend_from_slice(table[index].1.as_bytes());
            return Some(len + 2);
        }
    };
    // Browsers read a numeric entity without its semicolon too.
    let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix);
    let end = start + rest[start..].iter().take(16).take_while(is_digit).count();
    push_char(number(&rest[start..end], radix)?, out)?;
    Some(end + usize::from(rest.get(end) == Some(&b';')))
}

fn backslash(rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    let hex = |len: usize| number(rest.get(2..2 + len)?, 16);
    let (code, len) = match rest.get(1)? {
        b'u' | b'U' if rest.get(2) == Some(&b'{') => {
            let end = rest.iter().take(12).position(|&byte| byte == b'}')?;
            (number(&rest[3..end], 16)?, end + 1)
        }
        b'U' if hex(8).is_some_and(|code| code <= u32::from(char::MAX)) => (hex(8)?, 10),
        b'u' | b'U' => match (hex(4)?, rest.get(8..12).and_then(|low| number(low, 16))) {
            (high @ 0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) => {
                (0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 12)
            }
            (code, _) => (code, 6),
        },
        b'x' | b'X' => {
            out.push(hex(2)? as u8);
            return Some(4);
        }
        b'n' | b'r' | b't' => (u32::from(b'\n'), 2),
        &literal @ (b'\\' | b'/') => (u32::from(literal), 2),
        _ => return None,
    };
    push_char(code, out).map(|()| len)
}

fn tag(rest: &str, out: &mut Vec<u8>) -> Option<usize> {
    let code = u32::from(rest.chars().next()?).checked_sub(0xe0000).filter(|&code| code < 0x7f)?;
    push_char(code, out).map(|()| 4)
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.first()?;
    digits.iter().try_fold(0u32, |sum, &digit| {
        sum.checked_mul(radix)?.checked_add(char::from(digit).to_digit(radix)?)
    })
}

fn push_char(code: u32, out: &mut Vec<u8>) -> Option<()> {
    out.extend_from_slice(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes());
    Some(())
}
