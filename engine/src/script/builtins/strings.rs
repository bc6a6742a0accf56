//! Built-ins for strings. Each returns a new value, where some of Rhai's own change the string.

use rhai::{Array, Dynamic};

use super::{Args, Builtin, reads, window};
use crate::script::fuel::{charge, charge_bytes};
use crate::script::stop::{Outcome, fault};
use crate::script::value::{int, scanned};

pub(super) const ALL: &[Builtin] = &[
    reads("to_lower", 1, |_, args| Ok(scanned(args[0])?.to_lowercase().into())),
    reads("to_upper", 1, |_, args| Ok(scanned(args[0])?.to_uppercase().into())),
    reads("trim", 1, |_, args| Ok(scanned(args[0])?.trim().into())),
    reads("starts_with", 2, |_, args| {
        Ok(scanned(args[0])?.starts_with(scanned(args[1])?.as_str()).into())
    }),
    reads("ends_with", 2, |_, args| {
        Ok(scanned(args[0])?.ends_with(scanned(args[1])?.as_str()).into())
    }),
    reads("replace", 3, |_, args| replace(args)),
    reads("split", 1, |_, args| list(scanned(args[0])?.split_whitespace())),
    reads("split", 2, |_, args| list(scanned(args[0])?.split(scanned(args[1])?.as_str()))),
    reads("split", 3, |_, args| {
        list(scanned(args[0])?.splitn(int(args[2])?.max(1) as usize, scanned(args[1])?.as_str()))
    }),
    reads("lines", 1, |_, args| list(scanned(args[0])?.lines())),
    reads("chars", 1, |_, args| list(scanned(args[0])?.split_inclusive(|_| true))),
    reads("sub_string", 2, |_, args| sub_string(args[0], int(args[1])?, i64::MAX)),
    reads("sub_string", 3, |_, args| sub_string(args[0], int(args[1])?, int(args[2])?)),
    reads("repeat", 2, |_, args| repeat(&scanned(args[0])?, int(args[1])?).map(Into::into)),
    reads("pad_start", 3, |_, args| {
        padding(args).and_then(|it| Ok((it + scanned(args[0])?.as_str()).into()))
    }),
    reads("pad_end", 3, |_, args| padding(args).and_then(|it| Ok((scanned(args[0])? + it).into()))),
];

pub(super) fn list<'a>(parts: impl Iterator<Item = &'a str>) -> Outcome {
    let parts = parts.map(|part| charge(4).map(|()| part.into()));
    parts.collect::<Outcome<Array>>().map(Into::into)
}

fn replace(args: Args<'_, '_>) -> Outcome {
    let (text, old, new) = (scanned(args[0])?, scanned(args[1])?, scanned(args[2])?);
    let matches = text.matches(old.as_str()).count();
    charge(matches).and(charge_bytes(matches.saturating_mul(new.len())))?;
    Ok(text.replace(old.as_str(), &new).into())
}

fn sub_string(text: &Dynamic, start: i64, most: i64) -> Outcome {
    let text = scanned(text)?;
    let wanted = window(text.chars().count(), start, most);
    Ok(text.chars().skip(wanted.start).take(wanted.len()).collect::<String>().into())
}

fn repeat(text: &str, times: i64) -> Outcome<String> {
    let times = times.max(0) as usize;
    charge_bytes(text.len().saturating_mul(times)).map(|()| text.repeat(times))
}

fn padding(args: Args<'_, '_>) -> Outcome<String> {
    let (text, width, fill) = (scanned(args[0])?, int(args[1])?, scanned(args[2])?);
    if fill.chars().count() != 1 {
        return Err(fault("the padding must be one character"));
    }
    repeat(&fill, width.saturating_sub(text.chars().count() as i64))
}
