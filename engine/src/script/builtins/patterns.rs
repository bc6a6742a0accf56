//! Built-ins for regular expressions, which run in linear time and have no look-around.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;
use regex::{Regex, RegexBuilder};
use rhai::{Array, Dynamic, ImmutableString};

use super::{Args, Builtin, reads, strings};
use crate::limits::COMPILED_PER_THREAD;
use crate::script::fuel::{charge, charge_bytes};
use crate::script::stop::{Outcome, fault_with};
use crate::script::value::{scanned, text};

/// The most memory that one compiled pattern may take.
const PATTERN_BYTES: usize = 1 << 20;

thread_local! {
    static COMPILED: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default();
}

pub(super) const ALL: &[Builtin] = &[
    reads("regex_match", 2, |_, args| {
        prepare(args).map(|(text, regex)| regex.is_match(&text).into())
    }),
    reads("regex_find_all", 2, |_, args| {
        let (text, regex) = prepare(args)?;
        strings::list(regex.find_iter(&text).map(|found| found.as_str()))
    }),
    reads("regex_captures", 2, |_, args| {
        let (text, regex) = prepare(args)?;
        let Some(groups) = regex.captures(&text) else { return Ok(Dynamic::UNIT) };
        charge_bytes(groups.len() * groups.get_match().len())?;
        let groups =
            groups.iter().map(|group| group.map_or(Dynamic::UNIT, |it| it.as_str().into()));
        Ok(groups.collect::<Array>().into())
    }),
    reads("regex_replace", 3, |_, args| replace(args)),
    reads("regex_escape", 1, |_, args| Ok(regex::escape(&scanned(args[0])?).into())),
];

fn prepare(args: Args<'_, '_>) -> Outcome<(ImmutableString, Rc<Regex>)> {
    let (text, pattern) = (text(args[0])?, text(args[1])?);
    // The same whether or not the pattern is cached: fuel must not depend on what ran before.
    charge(50 + pattern.len() * 4 + text.len() / 4)?;
    let regex = COMPILED.with_borrow_mut(|compiled| {
        if let Some(known) = compiled.get(pattern.as_str()) {
            return Ok(known.clone());
        }
        let regex =
            RegexBuilder::new(&pattern).size_limit(PATTERN_BYTES).build().map_err(|error| {
                let reason = error.to_string();
                let reason =
                    reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
                fault_with(
                    format!("the pattern is not valid: {reason}"),
                    "pass an agent's text through `regex_escape`",
                )
            })?;
        if compiled.len() >= COMPILED_PER_THREAD {
            compiled.clear();
        }
        Outcome::Ok(compiled.entry(pattern.to_string()).or_insert(regex.into()).clone())
    })?;
    Ok((text, regex))
}

fn replace(args: Args<'_, '_>) -> Outcome {
    let ((text, regex), replacement) = (prepare(args)?, scanned(args[2])?);
    let references = replacement.matches('$').count();
    let (mut out, mut copied) = (String::new(), 0);
    for groups in regex.captures_iter(&text) {
        let whole = groups.get_match();
        charge(8).and(charge_bytes(replacement.len() + references * whole.len()))?;
        out.push_str(&text[copied..whole.start()]);
        groups.expand(&replacement, &mut out);
        copied = whole.end();
    }
    Ok((out + &text[copied..]).into())
}
