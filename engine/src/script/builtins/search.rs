//! `search` and `matching`: finding rows by their fields without running a script for each.

use std::cell::LazyCell;

use memchr::memmem;
use smallvec::SmallVec;

use super::table::{Builtin, reads};
use crate::bytes::{holds_in_any_case, same};
use crate::script::fuel::cost;
use crate::script::host::{Host, order_numbers, unlike_kinds, unmetered};
use crate::script::stop::{Result, fault_with};
use crate::script::value::{Items, Text, Value, expected};
use crate::store::Slot;
use crate::wording::suggest;

pub(super) const ALL: &[Builtin] = &[reads("search", 3, search), reads("matching", 3, matching)];

/// Up to this length, comparing in place beats lowering a copy for a vectorised search.
const SHORT_FIELD: usize = 48;

fn search<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let wanted = lower_case(host.scanned(&args[2])?);
    let finder = LazyCell::new(|| memmem::Finder::new(&wanted));
    let mut lowered = Vec::new();
    select(host, &args[0], &args[1], |cell| match cell {
        Value::Text(text) if text.len() <= SHORT_FIELD && text.is_ascii() => {
            holds_in_any_case(text, &wanted)
        }
        Value::Text(text) if text.is_ascii() => {
            lowered.clear();
            lowered.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
            finder.find(&lowered).is_some()
        }
        Value::Text(text) => finder.find(lower_case(text).as_bytes()).is_some(),
        Value::Int(int) => finder.find(Text::of_int(*int).as_bytes()).is_some(),
        Value::Float(float) => finder.find(float.to_string().as_bytes()).is_some(),
        _ => false,
    })
}

/// Character by character, so that a word lowers the same whatever follows it.
fn lower_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut lowered = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\0'..='\x7f' => lowered.push(character.to_ascii_lowercase()),
            'ς' => lowered.push('σ'),
            _ => lowered.extend(character.to_lowercase()),
        }
    }
    lowered
}

fn matching<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let wanted = &args[2];
    if !wanted.is_scalar() {
        return Err(expected("a string, a number, a boolean or `()`", wanted));
    }
    let (mut comparable, mut other) = (wanted.is_unit(), None);
    let rows = select(host, &args[0], &args[1], |cell| {
        let fits = match (cell, wanted) {
            (Value::Text(text), Value::Text(wanted)) => Some(same(text, wanted)),
            (Value::Bool(flag), Value::Bool(wanted)) => Some(flag == wanted),
            (Value::Unit, _) => return wanted.is_unit(),
            _ => order_numbers(cell, wanted).map(|order| order.is_eq()),
        };
        match (fits, cell) {
            (Some(_), _) => comparable = true,
            (None, Value::Text(_) | Value::Bool(_)) => other = Some(cell.kind()),
            (None, Value::Int(_) | Value::Float(_)) => other = Some("a number"),
            (None, _) => other = Some("a map"),
        }
        fits == Some(true)
    })?;
    other.filter(|_| !comparable).map_or(Ok(rows), |other| Err(unlike_kinds(wanted.kind(), other)))
}

/// The rows in which `test` holds for a cell of one of `fields`. A cell is a field's value, or one
/// item of it if it is a list.
fn select<'a>(
    host: &Host<'a>,
    rows: &Value<'a>,
    fields: &Value<'a>,
    test: impl FnMut(&Value<'_>) -> bool,
) -> Result<Value<'a>> {
    let mut names = SmallVec::<[Text<'a>; 4]>::new();
    host.one_or_many(fields, |field| field.text().map(|name| names.push(name.clone())))?;
    let len = host.len(rows)?;
    host.charge(cost::visited(len * names.len()))?;
    let mut selector = Selector { host, test, has_a_field: len == 0 };
    let mut found = Items::new();
    let mut consider = |row: Value<'a>| {
        if names.iter().any(|name| !host.meter.is_empty() && selector.field(&row, name)) {
            found.push(row);
        }
    };
    if let Value::LiveList(live) | Value::LiveMap(live) = *rows {
        let containers = host.container(live).values().filter(|it| matches!(it, Slot::Node(_)));
        containers.for_each(|row| consider(host.live(live.side, row)));
    } else {
        host.snapshot(rows)?.iter(host).for_each(consider);
    }
    host.charge(cost::items(found.len()))?;
    if !selector.has_a_field {
        let name = names.first().map_or("", |it| it);
        let known = field_names(host, &host.snapshot(rows)?.get(host, 0), name)?;
        let help = suggest(name, known.iter().map(String::as_str));
        return Err(fault_with(format!("no row has a field `{name}`"), help));
    }
    Ok(found.into())
}

/// The fields of a row that a misspelt one may have meant: those as far down its path as that goes.
fn field_names<'a>(host: &Host<'a>, row: &Value<'a>, path: &str) -> Result<Vec<String>> {
    if let Some((key, rest)) = path.split_once('.')
        && let Some(mut inner) = host.entries(row)?.get(key).cloned()
    {
        if inner.is_list() {
            inner = host.items(&inner)?.first().cloned().into();
        }
        if inner.is_map() {
            let names = field_names(host, &inner, rest)?;
            return Ok(names.iter().map(|name| format!("{key}.{name}")).collect());
        }
    }
    Ok(host.keys(row)?.iter().map(ToString::to_string).collect())
}

/// Looks into rows without copying anything out of the state.
struct Selector<'h, 'a, Test> {
    host: &'h Host<'a>,
    test: Test,
    /// Rows may lack a field. If all of them lack all the fields, that is a typo.
    has_a_field: bool,
}

impl<Test: FnMut(&Value<'_>) -> bool> Selector<'_, '_, Test> {
    /// `path` is a key, or else keys with dots between them.
    #[inline(always)]
    fn field(&mut self, row: &Value<'_>, path: &str) -> bool {
        let direct = self.with_entry(row, path, |selector, value| {
            selector.has_a_field = true;
            selector.any(value, |selector, cell| (selector.test)(cell))
        });
        direct.unwrap_or_else(|| self.nested(row, path))
    }

    #[inline(never)]
    fn nested(&mut self, row: &Value<'_>, path: &str) -> bool {
        let Some((key, rest)) = path.split_once('.') else { return false };
        let found = self.with_entry(row, key, |selector, value| {
            let mut is_absent = true;
            let found = selector.any(value, |selector, inner| {
                is_absent &= inner.is_unit();
                selector.field(inner, rest)
            });
            // Null or an empty list gives no sign that the rest of the path is misspelt.
            selector.has_a_field |= is_absent;
            found
        });
        found == Some(true)
    }

    #[inline(always)]
    fn with_entry(
        &mut self,
        row: &Value<'_>,
        key: &str,
        look: impl FnOnce(&mut Self, &Value<'_>) -> bool,
    ) -> Option<bool> {
        match row {
            Value::LiveMap(live) => {
                let slot = self.host.container(*live).entry(key)?;
                Some(look(self, &unmetered(live.side, slot)))
            }
            Value::Map(map) => map.get(key).map(|value| look(self, value)),
            _ => None,
        }
    }

    /// Whether `holds` does for an item of a list, or else for the value itself.
    #[inline(always)]
    fn any(
        &mut self,
        value: &Value<'_>,
        mut holds: impl FnMut(&mut Self, &Value<'_>) -> bool,
    ) -> bool {
        let host = self.host;
        let mut cell = |cell: &Value<'_>| {
            host.meter.burn(cost::cell(if let Value::Text(text) = cell { text.len() } else { 0 }));
            holds(self, cell)
        };
        match value {
            Value::LiveList(live) => {
                host.container(*live).values().any(|item| cell(&unmetered(live.side, item)))
            }
            Value::List(items) => items.iter().any(cell),
            _ => cell(value),
        }
    }
}
