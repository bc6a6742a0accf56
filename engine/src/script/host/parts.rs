//! Indexing what is no collection: a string's characters, and an integer's bits.

use std::ops::Range;

use super::reading::resolve_index;
use crate::script::stop::{Result, Stop, fault};
use crate::script::value::{Text, Value};

const BITS: usize = i64::BITS as usize;

/// `whole[key]`, for a string or an integer.
pub(crate) fn part<'a>(whole: &Value<'a>, key: &Value<'a>) -> Result<Value<'a>> {
    Ok(match (whole, key) {
        (Value::Text(text), &Value::Int(index)) => Text::of_char(character(text, index)?.1).into(),
        (Value::Text(text), _) => {
            let Range { start, end } = characters(text, key)?;
            // Rhai gives nothing for `text[n..=n]`, unless that is all of the text.
            let is_one = matches!(key, Value::ClosedRange(..)) && end == start + 1;
            let part = text.characters(start..end.max(start));
            if is_one && part.len() < text.len() { "".into() } else { part.into() }
        }
        (_, Value::Int(_)) => (whole.int()? & mask(key)? != 0).into(),
        _ => {
            let mask = mask(key)?;
            (whole.int()? & mask).unbounded_shr(mask.trailing_zeros()).into()
        }
    })
}

/// `whole[key] = new`, where [`part`] has given what is there.
pub(crate) fn set_part<'a>(
    whole: &mut Value<'a>,
    key: &Value<'a>,
    new: &Value<'a>,
    shown: &str,
) -> Result<()> {
    if let Value::Text(text) = whole {
        let (before, after) = match (key, new) {
            (&Value::Int(index), Value::Text(Text::Char(_))) => {
                let (at, old) = character(text, index)?;
                (at, at + old.len_utf8())
            }
            (Value::Int(_), _) => return Err(new.is_not("a character")),
            _ => {
                let Range { start, end } = text.span(characters(text, key)?);
                (start, end)
            }
        };
        *text = [&text[..before], shown, &text[after..]].concat().into();
        return Ok(());
    }
    let mask = mask(key)?;
    let bits = match (key, new) {
        (Value::Int(_), &Value::Bool(flag)) => i64::from(flag),
        (Value::Int(_), _) => return Err(new.is_not("true or false")),
        _ => new.int()?,
    };
    *whole = (whole.int()? & !mask | bits.unbounded_shl(mask.trailing_zeros()) & mask).into();
    Ok(())
}

/// The character at an index, and the offset of its first byte.
fn character(text: &str, index: i64) -> Result<(usize, char)> {
    let found = match usize::try_from(index) {
        Ok(index) => text.char_indices().nth(index),
        Err(_) => text.char_indices().nth_back(!index as usize),
    };
    found.ok_or_else(|| no_character(text, index))
}

/// The characters that a range means. Either end may be past the text's.
fn characters(text: &str, key: &Value<'_>) -> Result<Range<usize>> {
    let (from, to, extra) = match *key {
        Value::Range(from, to) => (from, to, 0),
        Value::ClosedRange(from, to) => (from, to, 1),
        _ => return Err(key.is_not("an integer")),
    };
    let from_the_start = |index: i64| {
        usize::try_from(index).ok().or_else(|| resolve_index(index, text.chars().count()))
    };
    let start = from_the_start(from).or(text.is_empty().then_some(0));
    Ok(start.ok_or_else(|| no_character(text, from))?..from_the_start(to).unwrap_or(0) + extra)
}

fn no_character(text: &str, index: i64) -> Box<Stop> {
    fault(format!("a string of {} has no character {index}", text.chars().count()))
}

/// The bits that an index or a range means.
fn mask(key: &Value<'_>) -> Result<i64> {
    let no_bit = |index| fault(format!("an integer of {BITS} bits has no bit {index}"));
    let (from, last) = match *key {
        Value::Int(index) => {
            return resolve_index(index, BITS).map(|bit| 1 << bit).ok_or_else(|| no_bit(index));
        }
        Value::Range(from, i64::MAX) | Value::ClosedRange(from, i64::MAX) => {
            (from, BITS as i64 - 1)
        }
        Value::Range(from, to @ 0..) => (from, to - 1),
        Value::ClosedRange(from, to @ 0..) => (from, to),
        Value::Range(_, to) | Value::ClosedRange(_, to) => return Err(no_bit(to)),
        _ => return Err(key.is_not("an integer")),
    };
    if let Some(outside) = [from, last.max(0)].into_iter().find(|it| !(0..BITS as i64).contains(it))
    {
        return Err(no_bit(outside));
    }
    Ok((from..=last).fold(0, |mask, bit| mask | 1 << bit))
}
