//! Built-ins that read what an agent wrote, whatever its typography, and that look back at a run.

use regex::Regex;

use super::patterns::with_pattern;
use super::strings;
use super::table::{Builtin, reads};
use crate::history::EffectKind;
use crate::script::fuel::cost;
use crate::script::host::Host;
use crate::script::stop::{Result, fault_with};
use crate::script::value::{Items, Value, expected};
use crate::{address, json, text};

pub(super) const ALL: &[Builtin] = &[
    reads("plain", 1, |host, args| Ok(plain(host, &args[0])?.into_owned().into())),
    reads("digits", 1, |host, args| {
        Ok(String::from_iter(plain(host, &args[0])?.chars().filter(char::is_ascii_digit)).into())
    }),
    reads("says", 2, |host, args| {
        search(host, args, |text, pattern| pattern.is_match(text).into())
    }),
    reads("stance", 2, |host, args| match &args[1] {
        Value::Unit => Ok("absent".into()),
        Value::Text(marker) if marker.is_empty() => Ok("absent".into()),
        _ => search(host, args, |text, marker| text::stance(text, marker).as_str().into()),
    }),
    reads("figures", 1, |host, args| {
        let figures = text::figures(&plain(host, &args[0])?);
        host.charge(cost::items(figures.len()))?;
        let values = figures.iter().map(|it| it.value).filter(|it| it.is_finite());
        Ok(Items::from_iter(values.map(|it| json::as_integer(it).map_or(it.into(), Into::into)))
            .into())
    }),
    reads("has_number", 2, |host, args| {
        Ok(text::has_number(&plain(host, &args[0])?, args[1].number()?).into())
    }),
    reads("has_date", 2, |host, args| {
        let date = host.scanned(&args[1])?.parse();
        let date =
            date.map_err(|_| fault_with("this is not a date", "write it as \"2026-05-29\""))?;
        Ok(text::has_date(&plain(host, &args[0])?, date).into())
    }),
    reads("has_words", 2, |host, args| {
        let (text, query) =
            (host.scanned(&args[0])?.to_lowercase(), host.scanned(&args[1])?.to_lowercase());
        host.charge(cost::matched(text.len().saturating_mul(query.split_whitespace().count())))?;
        Ok(query.split_whitespace().all(|word| text.contains(word)).into())
    }),
    reads("effects_of", 2, effects_of),
    reads("sent_to", 2, sent_to),
];

fn plain<'v>(host: &Host<'_>, value: &'v Value<'_>) -> Result<std::borrow::Cow<'v, str>> {
    let text = value.text()?;
    host.charge(cost::parsed(text.len())).map(|()| text::plain(text))
}

/// Calls `then` with the first argument made plain, and the second as a pattern that ignores case.
fn search<'a>(
    host: &mut Host<'a>,
    args: &[Value<'a>],
    then: impl FnOnce(&str, &Regex) -> Value<'a>,
) -> Result<Value<'a>> {
    let (text, pattern) = (plain(host, &args[0])?, ["(?i)", args[1].text()?].concat());
    with_pattern(host, &pattern, text.len(), |_, pattern| Ok(then(&text, pattern)))
}

fn of_the_run(host: &Host<'_>, run: &Value<'_>) -> Result<()> {
    let Value::Run = run else { return Err(expected("the run", run)) };
    host.charge(cost::visited(host.sandbox.history.effects.len()))
}

fn effects_of<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    of_the_run(host, &args[0])?;
    let (kind, history, mut found) = (host.scanned(&args[1])?, &host.sandbox.history, Items::new());
    for effect in &history.effects {
        let name = match &effect.kind {
            EffectKind::Other { name } => history.effect_text(name),
            EffectKind::Egress { .. } => "egress",
        };
        if name == kind {
            host.charge(cost::RUN_ROW + cost::json_read(effect.data.len()))?;
            found.push(Value::from_json(history.effect(effect).data));
        }
    }
    Ok(found.into())
}

fn sent_to<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    of_the_run(host, &args[0])?;
    let wanted = host.scanned(&args[1])?;
    let texts = host
        .sandbox
        .history
        .sent(|to| address::recipients(to).iter().any(|it| it.eq_ignore_ascii_case(wanted)));
    host.charge(cost::json_read(texts.iter().map(String::len).sum()))?;
    strings::list(&host.meter, texts.into_iter().map(Into::into))
}
