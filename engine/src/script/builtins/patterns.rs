//! Built-ins for regular expressions, which run in linear time and have no look-around.

use regex::Regex;

use super::strings;
use super::table::{Builtin, reads};
use crate::script::fuel::{Meter, cost};
use crate::script::host::Host;
use crate::script::stop::{Result, fault_with};
use crate::script::value::{Items, Text, Value};

pub(super) const ALL: &[Builtin] = &[
    reads("regex_match", 2, |host, args| {
        search(host, args, |_, text, regex| Ok(regex.is_match(text).into()))
    }),
    reads("regex_find_all", 2, |host, args| {
        search(host, args, |meter, text, regex| {
            strings::list(meter, regex.find_iter(text).map(|found| text.part(found.as_str())))
        })
    }),
    reads("regex_captures", 2, |host, args| {
        search(host, args, |meter, text, regex| {
            let Some(groups) = regex.captures(text) else { return Ok(Value::Unit) };
            meter.charge(cost::bytes(groups.len() * groups.get_match().len()))?;
            let groups = groups.iter().map(|group| group.map(|it| text.part(it.as_str())).into());
            Ok(Items::from_iter(groups).into())
        })
    }),
    reads("regex_replace", 3, |host, args| {
        search(host, args, |meter, text, regex| replace(meter, text, regex, args[2].text()?))
    }),
    reads("regex_escape", 1, |host, args| Ok(regex::escape(host.scanned(&args[0])?).into())),
];

/// Calls `then` with the text and the pattern that are the first two arguments.
fn search<'a>(
    host: &mut Host<'a>,
    args: &[Value<'a>],
    then: impl FnOnce(&Meter, &Text<'a>, &Regex) -> Result<Value<'a>>,
) -> Result<Value<'a>> {
    let (text, pattern) = (args[0].text()?, args[1].text()?);
    with_pattern(host, pattern, text.len(), |meter, regex| then(meter, text, regex))
}

/// `size` is that of the text which `then` will search.
pub(super) fn with_pattern<'a>(
    Host { meter, memo, .. }: &mut Host<'a>,
    pattern: &str,
    size: usize,
    then: impl FnOnce(&Meter, &Regex) -> Result<Value<'a>>,
) -> Result<Value<'a>> {
    meter.charge(cost::regex(pattern.len(), size))?;
    memo.with_pattern(pattern, |regex| then(meter, regex)).map_err(|error| {
        let reason = error.to_string();
        let reason = reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
        fault_with(
            format!("the pattern is not valid: {reason}"),
            "pass an agent's text through `regex_escape`",
        )
    })?
}

fn replace<'a>(meter: &Meter, text: &Text<'a>, regex: &Regex, new: &str) -> Result<Value<'a>> {
    meter.charge(cost::bytes(new.len()))?;
    let references = new.matches('$').count();
    let (mut out, mut copied) = (String::new(), 0);
    let mut skip = |out: &mut String, found: regex::Match<'_>| {
        out.push_str(&text[std::mem::replace(&mut copied, found.end())..found.start()]);
        meter.charge(cost::REPLACED_MATCH + cost::bytes(new.len() + references * found.len()))
    };
    // Groups take a slower engine to find than the match does.
    if references == 0 {
        for found in regex.find_iter(text) {
            skip(&mut out, found)?;
            out.push_str(new);
        }
    } else {
        for groups in regex.captures_iter(text) {
            skip(&mut out, groups.get_match())?;
            groups.expand(new, &mut out);
        }
    }
    if out.is_empty() {
        return Ok(text.part(&text[copied..]).into());
    }
    Ok((out + &text[copied..]).into())
}
