//! Built-ins for strings. Each returns a new value, where some of Rhai's own change the string.

use super::table::{Builtin, reads};
use crate::script::fuel::{Meter, cost};
use crate::script::host::{Host, window};
use crate::script::stop::{Result, fault};
use crate::script::value::{Items, Text, Value};

pub(super) const ALL: &[Builtin] = &[
    reads("to_lower", 1, |host, args| Ok(host.scanned(&args[0])?.to_lowercase().into())),
    reads("to_upper", 1, |host, args| Ok(host.scanned(&args[0])?.to_uppercase().into())),
    reads("trim", 1, |host, args| Ok(args[0].text()?.part(host.scanned(&args[0])?.trim()).into())),
    reads("starts_with", 2, |host, args| {
        Ok(args[0].text()?.starts_with(host.scanned(&args[1])?).into())
    }),
    reads("ends_with", 2, |host, args| {
        Ok(args[0].text()?.ends_with(host.scanned(&args[1])?).into())
    }),
    reads("replace", 3, replace),
    reads("split", 1, |host, args| parts(host, args, host.scanned(&args[0])?.split_whitespace())),
    reads("split", 2, |host, args| {
        parts(host, args, host.scanned(&args[0])?.split(host.scanned(&args[1])?))
    }),
    reads("split", 3, |host, args| {
        let (text, most) = (host.scanned(&args[0])?, args[2].int()?.max(1) as usize);
        parts(host, args, text.splitn(most, host.scanned(&args[1])?))
    }),
    reads("lines", 1, |host, args| parts(host, args, host.scanned(&args[0])?.lines())),
    reads("chars", 1, |host, args| {
        parts(host, args, host.scanned(&args[0])?.split_inclusive(|_| true))
    }),
    reads("sub_string", 2, sub_string),
    reads("sub_string", 3, sub_string),
    reads("repeat", 2, |host, args| {
        repeat(host, host.scanned(&args[0])?, args[1].int()?).map(Into::into)
    }),
    reads("pad_start", 3, |host, args| {
        Ok(Text::concat(&padding(host, args)?, args[0].text()?).into())
    }),
    reads("pad_end", 3, |host, args| {
        Ok(Text::concat(args[0].text()?, &padding(host, args)?).into())
    }),
];

pub(super) fn list<'a>(meter: &Meter, texts: impl Iterator<Item = Text<'a>>) -> Result<Value<'a>> {
    let mut items = Items::new();
    for text in texts {
        meter.charge(cost::items(1))?;
        items.push(text.into());
    }
    Ok(items.into())
}

/// A list of parts of the first argument.
fn parts<'t, 'a>(
    host: &Host<'a>,
    args: &[Value<'a>],
    parts: impl Iterator<Item = &'t str>,
) -> Result<Value<'a>> {
    let whole = args[0].text()?;
    list(&host.meter, parts.map(|part| whole.part(part)))
}

fn replace<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (text, old, new) =
        (host.scanned(&args[0])?, host.scanned(&args[1])?, host.scanned(&args[2])?);
    if !text.contains(old) {
        return Ok(args[0].text()?.to_plain().into());
    }
    let matches = text.matches(old).count();
    host.charge(cost::visited(matches) + cost::bytes(matches.saturating_mul(new.len())))?;
    Ok(text.replace(old, new).into())
}

fn sub_string<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (start, most) = (args[1].int()?, args.get(2).map_or(Ok(i64::MAX), Value::int)?);
    let (whole, text) = (args[0].text()?, host.scanned(&args[0])?);
    Ok(whole.characters(window(text.chars().count(), start, most)).into())
}

fn repeat(host: &Host<'_>, text: &str, times: i64) -> Result<String> {
    let times = times.max(0) as usize;
    host.charge(cost::bytes(text.len().saturating_mul(times))).map(|()| text.repeat(times))
}

fn padding<'a>(host: &Host<'a>, args: &[Value<'a>]) -> Result<String> {
    let (text, width, fill) = (host.scanned(&args[0])?, args[1].int()?, host.scanned(&args[2])?);
    if fill.chars().count() != 1 {
        return Err(fault("the padding must be one character"));
    }
    repeat(host, fill, width.saturating_sub(text.chars().count() as i64))
}
