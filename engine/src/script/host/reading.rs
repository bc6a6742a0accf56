//! Reading lists and maps, live and plain ones alike.

use std::ops::Range;
use std::sync::Arc;

use super::context::Host;
use crate::script::fuel::cost;
use crate::script::stop::{Result, Stop, fault, fault_with};
use crate::script::value::{Handle, Items, Map, Shared, Side, Text, Value, expected};
use crate::store::{Body, Place, Slot};
use crate::wording::{clip, suggest};

/// How many keys are compared for a suggestion.
const KEYS_CONSIDERED: usize = 200;

/// A list's items, or a map's values in key order, as they were at one time. Live ones stay live.
pub(crate) enum Snapshot<'a> {
    /// A container that no write has touched is its own snapshot.
    Original(Side, &'a Body),
    Copied(Shared<Items<'a>>),
}

impl<'a> Snapshot<'a> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Original(_, Body::List(items)) => items.len(),
            Self::Original(_, Body::Map(entries)) => entries.len(),
            Self::Copied(items) => items.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, host: &Host<'a>, index: usize) -> Value<'a> {
        match *self {
            Self::Original(side, Body::List(items)) => host.borrowed(side, &items[index]),
            Self::Original(side, Body::Map(entries)) => host.borrowed(side, &entries[index].1),
            Self::Copied(ref items) => items[index].clone(),
        }
    }

    pub(crate) fn iter(&self, host: &Host<'a>) -> impl Iterator<Item = Value<'a>> {
        (0..self.len()).map(move |index| self.get(host, index))
    }
}

/// The index that `index` means in a list of `len`, counting from the end if it is negative.
pub(crate) fn resolve_index(index: i64, len: usize) -> Option<usize> {
    let index = if index < 0 { index + len as i64 } else { index };
    usize::try_from(index).ok().filter(|&index| index < len)
}

/// The part of `0..len` that starts at `start`, from the end if negative, and is at most `most` long.
pub(crate) fn window(len: usize, start: i64, most: i64) -> Range<usize> {
    let len = len as i64;
    let start = if start < 0 { start.saturating_add(len).max(0) } else { start.min(len) };
    start as usize..start.saturating_add(most.max(0)).min(len) as usize
}

impl<'a> Host<'a> {
    /// A stored value as a script sees it: a scalar, or a live handle.
    #[inline]
    pub(crate) fn live(&self, side: Side, slot: &Slot) -> Value<'a> {
        convert(side, slot, |text| {
            self.meter.burn(cost::shared_bytes(text.len()));
            Text::Stored(text.clone())
        })
    }

    /// The same for a value that outlasts the call.
    #[inline]
    pub(crate) fn borrowed(&self, side: Side, slot: &'a Slot) -> Value<'a> {
        convert(side, slot, |text| {
            self.meter.burn(cost::shared_bytes(text.len()));
            Text::Borrowed(text)
        })
    }

    /// A container as the world gave it, unless it is new or has changed.
    #[inline]
    pub(crate) fn original(&self, Handle { side, node }: Handle) -> Option<&'a Body> {
        match side {
            Side::State if !self.sandbox.state.is_patched(node) => self.initial.base_body(node),
            Side::Initial if !self.initial.is_patched(node) => self.initial.base_body(node),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn entry(&self, map: Handle, key: &str) -> Option<Value<'a>> {
        match self.original(map) {
            Some(body) => body.entry(key).map(|slot| self.borrowed(map.side, slot)),
            None => self.container(map).entry(key).map(|slot| self.live(map.side, slot)),
        }
    }

    /// `owner.name`.
    #[inline]
    pub(crate) fn field(&mut self, owner: &Value<'a>, name: &str) -> Result<Value<'a>> {
        let found = match owner {
            Value::LiveMap(live) => self.entry(*live, name),
            Value::Map(map) => map.get(name).cloned(),
            _ => None,
        };
        found.map_or_else(|| self.other_field(owner, name), Ok)
    }

    fn other_field(&mut self, owner: &Value<'a>, name: &str) -> Result<Value<'a>> {
        match (owner, name) {
            (Value::Run, _) => self.run_field(name),
            (Value::Text(_) | Value::List(_) | Value::LiveList(_), "len") => {
                self.length(owner).map(Into::into)
            }
            (Value::Text(_) | Value::List(_) | Value::LiveList(_), "is_empty") => {
                self.is_empty(owner).map(Into::into)
            }
            (Value::Map(_), _) => Err(missing_entry(name)),
            (Value::LiveMap(live), _) => {
                let keys = self.container(*live).keys().take(KEYS_CONSIDERED);
                let hint = suggest(name, keys.map(|key| key.as_str()));
                let separator = if hint.ends_with('?') { "" } else { "." };
                Err(no_property(name, &format!("{hint}{separator}")))
            }
            (Value::Unit, _) => Err(fault_with(
                format!("`()` has no property `{}`", clip(name, 60)),
                "the value before the dot is absent; test for `()` first, or write `?.`",
            )),
            _ => Err(fault(format!("{} has no property `{}`", owner.kind(), clip(name, 60)))),
        }
    }

    /// `owner[key]`, where the owner is neither plain nor a string or an integer.
    pub(crate) fn index(&mut self, owner: &Value<'a>, key: &Value<'a>) -> Result<Value<'a>> {
        match owner {
            Value::LiveList(live) => self.get(owner, &self.item_at(*live, key)?).map(Into::into),
            Value::LiveMap(_) | Value::Run => self.field(owner, self.map_key(key)?),
            _ => Err(expected("a list or a map before `[`", owner)),
        }
    }

    pub(super) fn item_at(&self, list: Handle, index: &Value<'a>) -> Result<Place> {
        let (index, len) = (index.int()?, self.container(list).len());
        resolve_index(index, len).map(Place::Index).ok_or_else(|| out_of_range(index, len))
    }

    #[inline]
    pub(crate) fn map_key<'v>(&self, key: &'v Value<'a>) -> Result<&'v str> {
        match key {
            Value::Int(_) => {
                Err(fault_with("a map's keys are strings, not integers", "use `.to_string()`"))
            }
            _ => self.scanned(key),
        }
    }

    /// The place that a key or an index means. None if an index is out of range.
    pub(crate) fn place(&self, collection: &Value<'a>, key: &Value<'a>) -> Result<Option<Place>> {
        if collection.is_map() {
            return Ok(Some(Place::Key(self.map_key(key)?.into())));
        }
        let len = self.len(collection)?;
        Ok(resolve_index(key.int()?, len).map(Place::Index))
    }

    pub(crate) fn get(&self, collection: &Value<'a>, place: &Place) -> Result<Option<Value<'a>>> {
        Ok(match (collection, place) {
            (Value::List(list), Place::Index(index)) => list.get(*index).cloned(),
            (Value::Map(map), Place::Key(key)) => map.get(key).cloned(),
            (Value::LiveMap(live), Place::Key(key)) => self.entry(*live, key),
            (Value::LiveList(live), Place::Index(index)) => match self.original(*live) {
                Some(Body::List(items)) => items.get(*index).map(|it| self.borrowed(live.side, it)),
                _ => self.container(*live).get(place).map(|slot| self.live(live.side, slot)),
            },
            _ => return Err(expected("a list or a map", collection)),
        })
    }

    #[inline]
    pub(crate) fn len(&self, collection: &Value<'a>) -> Result<usize> {
        match collection {
            Value::List(list) => Ok(list.len()),
            Value::Map(map) => Ok(map.len()),
            Value::LiveList(live) | Value::LiveMap(live) => Ok(self.container(*live).len()),
            _ => Err(expected("a list or a map", collection)),
        }
    }

    pub(crate) fn list_len(&self, list: &Value<'a>) -> Result<usize> {
        if list.is_list() { self.len(list) } else { Err(expected("a list", list)) }
    }

    /// The length of a collection, or of a string in characters.
    pub(crate) fn length(&self, value: &Value<'a>) -> Result<usize> {
        match value {
            Value::Text(text) => {
                self.charge(cost::counted(text.len())).map(|()| text.chars().count())
            }
            _ => self.len(value),
        }
    }

    pub(crate) fn is_empty(&self, value: &Value<'a>) -> Result<bool> {
        match value {
            Value::Text(text) => Ok(text.is_empty()),
            _ => self.len(value).map(|len| len == 0),
        }
    }

    pub(crate) fn snapshot(&self, collection: &Value<'a>) -> Result<Snapshot<'a>> {
        self.charge(cost::visited(self.len(collection)?))?;
        let items = match collection {
            Value::List(list) => return Ok(Snapshot::Copied(list.clone())),
            Value::LiveList(live) | Value::LiveMap(live) => match self.original(*live) {
                Some(body) => return Ok(Snapshot::Original(live.side, body)),
                None => {
                    let container = self.container(*live);
                    let mut items = Items::with_capacity(container.len());
                    container.values().for_each(|slot| items.push(self.live(live.side, slot)));
                    items
                }
            },
            Value::Map(map) => map.values().cloned().collect(),
            _ => Items::new(),
        };
        Ok(Snapshot::Copied(Shared::new(items)))
    }

    /// A snapshot as a list.
    pub(crate) fn items(&self, collection: &Value<'a>) -> Result<Shared<Items<'a>>> {
        if !matches!(collection, Value::List(_)) {
            self.charge(cost::copied(self.len(collection)?))?;
        }
        Ok(match self.snapshot(collection)? {
            Snapshot::Copied(items) => items,
            original => Shared::new(original.iter(self).collect()),
        })
    }

    pub(crate) fn list_items(&self, list: &Value<'a>) -> Result<Shared<Items<'a>>> {
        self.list_len(list).and_then(|_| self.items(list))
    }

    /// Calls `each` with the items of a list, or else with the value alone.
    pub(crate) fn one_or_many(
        &self,
        value: &Value<'a>,
        mut each: impl FnMut(&Value<'a>) -> Result<()>,
    ) -> Result<()> {
        if !value.is_list() {
            return each(value);
        }
        self.snapshot(value)?.iter(self).try_for_each(|item| each(&item))
    }

    pub(crate) fn keys(&self, map: &Value<'a>) -> Result<Vec<Text<'a>>> {
        let keys: Vec<_> = match map {
            Value::Map(map) => map.iter().map(|(key, _)| key.clone()).collect(),
            Value::LiveMap(live) => match self.original(*live) {
                Some(Body::Map(entries)) => entries.iter().map(|it| it.0.as_str().into()).collect(),
                _ => self.container(*live).keys().map(|key| Text::copy_of(key)).collect(),
            },
            _ => return Err(expected("a map", map)),
        };
        let bytes = keys.iter().map(|key| cost::bytes(key.len())).sum::<usize>();
        self.charge(cost::items(keys.len()) + bytes).map(|()| keys)
    }

    /// A map's entries as they are now. Live values stay live.
    pub(crate) fn entries(&self, map: &Value<'a>) -> Result<Shared<Map<'a>>> {
        if let Value::Map(plain) = map {
            return self.charge(cost::items(plain.len())).map(|()| plain.clone());
        }
        let (keys, values) = (self.keys(map)?, self.snapshot(map)?);
        Ok(Shared::new(Map::of_sorted(keys.into_iter().zip(values.iter(self)).collect())))
    }
}

/// A stored value for a look that copies nothing.
#[inline]
pub(crate) fn unmetered(side: Side, slot: &Slot) -> Value<'_> {
    convert(side, slot, |text| Text::Borrowed(text))
}

#[inline(always)]
fn convert<'s, 'a>(
    side: Side,
    slot: &'s Slot,
    text: impl FnOnce(&'s Arc<str>) -> Text<'a>,
) -> Value<'a> {
    match *slot {
        Slot::Null => Value::Unit,
        Slot::Bool(flag) => flag.into(),
        Slot::Int(int) => int.into(),
        Slot::Float(float) => float.into(),
        Slot::Text(ref stored) => text(stored).into(),
        Slot::Node(node) if node.is_list() => Value::LiveList(Handle { side, node }),
        Slot::Node(node) => Value::LiveMap(Handle { side, node }),
    }
}

#[cold]
pub(crate) fn missing_entry(name: &str) -> Box<Stop> {
    no_property(name, "check its spelling;")
}

fn no_property(name: &str, hint: &str) -> Box<Stop> {
    fault_with(
        format!("the map has no property `{}`", clip(name, 60)),
        format!("{hint} `.get(key)` gives `()` where a key may be absent"),
    )
}

#[cold]
pub(crate) fn out_of_range(index: i64, len: usize) -> Box<Stop> {
    fault_with(
        format!("a list of {len} has no item {index}"),
        "`.get(index)` gives `()` where an item may be absent",
    )
}
