//! `value.name` and `value[key]` for everything but Rhai's own maps and lists.

use rhai::Dynamic;

use super::collection::{Change, read_only, resolve_index};
use super::sandbox::Sandbox;
use super::stop::{Outcome, Stop, fault, fault_with};
use super::value::{Handle, View, expected, int, kind, text, view};
use super::{Run, builtins};
use crate::store::{Container, Place};
use crate::wording::{clip, suggest};

/// How many keys are compared for a suggestion.
const KEYS_CONSIDERED: usize = 200;

impl Sandbox {
    #[inline]
    pub(super) fn property(&mut self, owner: &Dynamic, name: &str) -> Outcome {
        match (view(owner), name) {
            (View::LiveMap(live), _) => {
                let Container::Map(map) = self.container(live) else { unreachable!("not a map") };
                match map.get(name) {
                    Some(slot) => self.live(live.side, slot),
                    None => Err(missing_key(name, map.iter().map(|(key, _)| key.as_str()))),
                }
            }
            (View::Other, _) if owner.is::<Run>() => self.run_field(name),
            (View::Text(_) | View::List(_) | View::LiveList(_), "len") => {
                builtins::len(self, owner)
            }
            (View::Text(_) | View::List(_) | View::LiveList(_), "is_empty") => {
                builtins::is_empty(self, owner)
            }
            (View::Unit, _) => Err(fault_with(
                format!("`()` has no property `{}`", clip(name, 60)),
                "the value before the dot is absent; test for `()` first, or write `?.`",
            )),
            _ => Err(fault(format!("{} has no property `{}`", kind(owner), clip(name, 60)))),
        }
    }

    pub(super) fn set_property(
        &mut self,
        owner: &Dynamic,
        name: &str,
        value: &Dynamic,
    ) -> Outcome<()> {
        if let View::LiveMap(live) = view(owner) {
            return self.write(live, Place::Key(name.into()), Change::Set(value));
        }
        // Rhai hands back what it read, after a method was called on it.
        let current = self.property(owner, name)?;
        match self.equal(&current, value) {
            Ok(true) => Ok(()),
            _ if owner.is::<Run>() => Err(read_only()),
            _ => Err(fault(format!("`{name}` of {} cannot be set", kind(owner)))),
        }
    }

    pub(super) fn index(&mut self, owner: &Dynamic, key: &Dynamic) -> Outcome {
        let found = match view(owner) {
            View::LiveList(live) => self
                .item_at(live, key)
                .and_then(|place| self.get(owner, &place).map(Option::unwrap_or_default)),
            View::LiveMap(_) | View::Other => {
                map_key(key).and_then(|key| self.property(owner, &key))
            }
            _ => Err(expected("a list or a map before `[`", owner)),
        };
        // In `map[key] -= 1` Rhai swallows this error, and would go on to store the 1.
        found.inspect_err(|stop| self.swallowed = Some(stop.clone()))
    }

    pub(super) fn set_index(
        &mut self,
        owner: &Dynamic,
        key: &Dynamic,
        value: &Dynamic,
    ) -> Outcome<()> {
        if let Some(stop) = self.swallowed.take() {
            return Err(stop);
        }
        match view(owner) {
            View::LiveList(live) => self.write(live, self.item_at(live, key)?, Change::Set(value)),
            View::LiveMap(_) | View::Other => self.set_property(owner, &map_key(key)?, value),
            _ => Err(expected("a list or a map before `[`", owner)),
        }
    }

    fn item_at(&self, list: Handle, index: &Dynamic) -> Outcome<Place> {
        let (index, len) = (int(index)?, self.container(list).len());
        resolve_index(index, len).map(Place::Index).ok_or_else(|| out_of_range(index, len))
    }
}

pub(super) fn map_key(key: &Dynamic) -> Outcome<rhai::ImmutableString> {
    match view(key) {
        View::Int(_) => {
            Err(fault_with("a map's keys are strings, not integers", "use `.to_string()`"))
        }
        _ => text(key).and_then(|key| super::fuel::charge_bytes(key.len()).map(|()| key)),
    }
}

#[cold]
pub(super) fn missing_key<'a>(name: &str, keys: impl Iterator<Item = &'a str>) -> Box<Stop> {
    let hint = suggest(name, keys.take(KEYS_CONSIDERED));
    let separator = if hint.ends_with('?') { "" } else { "." };
    fault_with(
        format!("the map has no property `{}`", clip(name, 60)),
        format!("{hint}{separator} `.get(key)` gives `()` where a key may be absent"),
    )
}

#[cold]
pub(super) fn out_of_range(index: i64, len: usize) -> Box<Stop> {
    fault_with(
        format!("a list of {len} has no item {index}"),
        "`.get(index)` gives `()` where an item may be absent",
    )
}
