//! Script values: Rhai's own, and live handles into a store. Looking at, copying and storing them.

use rhai::{Array, Dynamic, DynamicReadLock, ImmutableString, Map};
use serde::ser::{Error, Serialize, Serializer};

use super::fuel::{charge, charge_bytes, charge_items};
use super::sandbox::Sandbox;
use super::stop::{Outcome, Stop, fault, fault_with, limit};
use crate::limits::NESTING;
use crate::store::{Container, Draft, NodeId, Slot, Store, Stored};

/// Which of a sandbox's stores a handle points into.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Side {
    State,
    Initial,
    Record,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Handle {
    pub side: Side,
    pub node: NodeId,
}

// Two types, so that `type_of` can call them `map` and `array` as it does Rhai's own.
#[derive(Clone)]
pub(super) struct LiveMap(pub Handle);
#[derive(Clone)]
pub(super) struct LiveList(pub Handle);

/// A script value, taken apart. A character is a string of one.
pub(crate) enum View<'a> {
    Unit,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(ImmutableString),
    List(DynamicReadLock<'a, Array>),
    Map(DynamicReadLock<'a, Map>),
    LiveList(Handle),
    LiveMap(Handle),
    /// Not data: a closure, a range or `run`.
    Other,
}

#[inline]
pub(crate) fn view(value: &Dynamic) -> View<'_> {
    if value.is_variant() {
        let list = || value.read_lock::<LiveList>().map(|list| View::LiveList(list.0));
        let map = value.read_lock::<LiveMap>().map(|map| View::LiveMap(map.0));
        map.or_else(list).unwrap_or(View::Other)
    } else if let Some(text) = value.read_lock::<ImmutableString>() {
        View::Text(text.clone())
    } else if let Ok(int) = value.as_int() {
        View::Int(int)
    } else if let Some(map) = value.read_lock::<Map>() {
        View::Map(map)
    } else if let Some(list) = value.read_lock::<Array>() {
        View::List(list)
    } else if let Ok(flag) = value.as_bool() {
        View::Bool(flag)
    } else if value.is_unit() {
        View::Unit
    } else if let Ok(float) = value.as_float() {
        View::Float(float)
    } else {
        value.as_char().map_or(View::Other, |character| View::Text(character.to_string().into()))
    }
}

/// What a value is, for messages: `a string`.
pub(super) fn kind(value: &Dynamic) -> &'static str {
    match view(value) {
        View::Unit => "()",
        View::Bool(_) => "a boolean",
        View::Int(_) => "an integer",
        View::Float(_) => "a float",
        View::Text(_) => "a string",
        View::List(_) | View::LiveList(_) => "a list",
        View::Map(_) | View::LiveMap(_) => "a map",
        View::Other if value.is_fnptr() => "a closure",
        View::Other if value.is::<super::Run>() => "the run",
        View::Other => "a range",
    }
}

#[cold]
pub(super) fn expected(wanted: &str, found: &Dynamic) -> Box<Stop> {
    let message = format!("expected {wanted} here, but found {}", kind(found));
    match found.is_unit() {
        true => fault_with(
            message,
            "`()` is an absent argument, a missing key or null; supply a value with `??`",
        ),
        false => fault(message),
    }
}

pub(super) fn text(value: &Dynamic) -> Outcome<ImmutableString> {
    match view(value) {
        View::Text(text) => Ok(text),
        _ => Err(expected("a string", value)),
    }
}

/// A string that is about to be read from end to end.
pub(super) fn scanned(value: &Dynamic) -> Outcome<ImmutableString> {
    let text = text(value)?;
    charge_bytes(text.len())?;
    Ok(text)
}

pub(super) fn int(value: &Dynamic) -> Outcome<i64> {
    value.as_int().map_err(|_| expected("an integer", value))
}

pub(super) fn number(value: &Dynamic) -> Outcome<f64> {
    match view(value) {
        View::Int(int) => Ok(int as f64),
        View::Float(float) => Ok(float),
        _ => Err(expected("a number", value)),
    }
}

pub(super) fn finite(float: f64) -> Outcome {
    if float.is_finite() {
        Ok(float.into())
    } else {
        Err(fault("the result is not a finite number"))
    }
}

/// The level below `depth`, if values may nest so far.
pub(super) fn deeper(depth: usize) -> Outcome<usize> {
    if depth >= NESTING {
        return Err(limit(format!("a value nests past the limit of {NESTING} levels")));
    }
    Ok(depth + 1)
}

/// Pays for a copy of a value that will sit inside `depth` containers. Strings and handles are
/// shared between copies, so only Rhai's own lists and maps weigh anything.
pub(super) fn weigh(value: &Dynamic, depth: usize) -> Outcome<()> {
    if let Some(list) = value.read_lock::<Array>() {
        let depth = deeper(depth)?;
        charge_items(list.len() + 1)?;
        list.iter().try_for_each(|item| weigh(item, depth))
    } else if let Some(map) = value.read_lock::<Map>() {
        let depth = deeper(depth)?;
        charge_items(map.len() + 8)?;
        map.iter()
            .try_for_each(|(key, item)| charge_bytes(key.len()).and_then(|()| weigh(item, depth)))
    } else {
        Ok(())
    }
}

impl Sandbox {
    /// A stored value as a script sees it: a scalar, or a live handle.
    #[inline]
    pub(super) fn live(&self, side: Side, slot: &Slot) -> Outcome {
        Ok(match *slot {
            Slot::Null => Dynamic::UNIT,
            Slot::Bool(flag) => flag.into(),
            Slot::Int(int) => int.into(),
            Slot::Float(float) => float.into(),
            Slot::Text(ref text) => charge_bytes(text.len()).map(|()| (&**text).into())?,
            Slot::Node(node) if self.store(side).is_list(node) => {
                Dynamic::from(LiveList(Handle { side, node }))
            }
            Slot::Node(node) => Dynamic::from(LiveMap(Handle { side, node })),
        })
    }

    /// A copy of `value` with nothing live in it.
    pub(super) fn detach(&self, value: &Dynamic, depth: usize) -> Outcome {
        charge(2)?;
        match view(value) {
            View::List(list) => {
                let depth = deeper(depth)?;
                list.iter()
                    .map(|item| self.detach(item, depth))
                    .collect::<Outcome<Array>>()
                    .map(Into::into)
            }
            View::Map(map) => {
                let depth = deeper(depth)?;
                charge_items(8)?;
                let mut copy = Map::new();
                for (key, item) in map.iter() {
                    copy.insert(key.clone(), self.detach(item, depth)?);
                }
                Ok(Dynamic::from_map(copy))
            }
            View::LiveList(_) => self.detach(&self.items(value)?.into(), depth),
            View::LiveMap(_) => self.detach(&Dynamic::from_map(self.entries(value)?), depth),
            View::Other => Err(not_data(value)),
            _ => Ok(value.flatten_clone()),
        }
    }

    /// Copies `value` into a draft, to sit inside `depth` containers.
    pub(super) fn to_slot(
        &self,
        value: &Dynamic,
        draft: &mut Draft,
        depth: usize,
    ) -> Outcome<Slot> {
        charge(2)?;
        Ok(match view(value) {
            View::Unit => Slot::Null,
            View::Bool(flag) => Slot::Bool(flag),
            View::Int(int) => Slot::Int(int),
            View::Float(float) => finite(float).map(|_| Slot::Float(float))?,
            View::Text(text) => {
                charge_bytes(text.len()).map(|()| Slot::Text(text.as_str().into()))?
            }
            View::List(list) => {
                let depth = deeper(depth)?;
                let items = list.iter().map(|item| self.to_slot(item, draft, depth));
                let items = items.collect::<Outcome<_>>()?;
                draft.list(items)
            }
            View::Map(map) => {
                let depth = deeper(depth)?;
                let mut entries = Vec::with_capacity(map.len());
                for (key, item) in map.iter() {
                    charge_bytes(key.len())?;
                    entries.push((key.as_str().into(), self.to_slot(item, draft, depth)?));
                }
                draft.map(entries)
            }
            View::LiveList(live) | View::LiveMap(live) => {
                copy_stored(self.store(live.side), &Slot::Node(live.node), draft, depth)?
            }
            View::Other => return Err(not_data(value)),
        })
    }

    /// A value as text: a string as it is, `()` as nothing, and a list or a map as JSON.
    pub(super) fn display(&self, value: &Dynamic) -> Outcome<ImmutableString> {
        Ok(match view(value) {
            View::Unit => ImmutableString::new(),
            View::Text(text) => text,
            View::Int(int) => itoa::Buffer::new().format(int).into(),
            View::Float(float) => format!("{float:?}").into(),
            View::Other => kind(value).into(),
            _ => self.to_json(value)?.into(),
        })
    }

    pub(super) fn to_json(&self, value: &Dynamic) -> Outcome<String> {
        let mut out = Vec::new();
        self.append_json(&mut out, value)?;
        Ok(String::from_utf8(out).expect("JSON is text"))
    }

    pub(super) fn append_json(&self, out: &mut Vec<u8>, value: &Dynamic) -> Outcome<()> {
        use crate::json::{AppendError, append_within};
        use crate::limits::GROWTH_BYTES;
        let start = out.len();
        match append_within(out, &Json::new(self, value), GROWTH_BYTES) {
            Ok(()) => charge((out.len() - start) / 4),
            Err(AppendError::NotData(message)) => Err(fault(message)),
            Err(AppendError::TooLarge) => {
                charge(GROWTH_BYTES / 4)?;
                Err(limit(format!("a value is past the limit of {} MiB", GROWTH_BYTES >> 20)))
            }
        }
    }
}

pub(super) fn copy_stored(
    store: &Store,
    slot: &Slot,
    draft: &mut Draft,
    depth: usize,
) -> Outcome<Slot> {
    charge(2)?;
    let node = match slot {
        Slot::Node(node) => *node,
        Slot::Text(text) => return charge_bytes(text.len()).map(|()| slot.clone()),
        _ => return Ok(slot.clone()),
    };
    let depth = deeper(depth)?;
    let mut copy = |slot| copy_stored(store, slot, draft, depth);
    Ok(match store.container(node) {
        Container::List(list) => {
            let items = list.iter().map(copy).collect::<Outcome<_>>()?;
            draft.list(items)
        }
        Container::Map(map) => {
            let entries = map.iter().map(|(key, item)| Ok((key.clone(), copy(item)?)));
            let entries = entries.collect::<Outcome<_>>()?;
            draft.map(entries)
        }
    })
}

fn not_data(value: &Dynamic) -> Box<Stop> {
    fault(format!("{} is not data, and cannot be stored, sent or returned", kind(value)))
}

/// Serialises a script value in canonical form.
pub(crate) struct Json<'a> {
    sandbox: &'a Sandbox,
    value: &'a Dynamic,
}

impl<'a> Json<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox, value: &'a Dynamic) -> Self {
        Self { sandbox, value }
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let sandbox = self.sandbox;
        match view(self.value) {
            View::Unit => out.serialize_unit(),
            View::Bool(flag) => out.serialize_bool(flag),
            View::Int(int) => out.serialize_i64(int),
            View::Float(float) if float.is_finite() => crate::json::serialize_float(float, out),
            View::Float(_) => Err(S::Error::custom("a number is not finite")),
            View::Text(text) => out.serialize_str(&text),
            View::List(list) => out.collect_seq(list.iter().map(|value| Json { sandbox, value })),
            View::Map(map) => out.collect_map(
                map.iter().map(|(key, value)| (key.as_str(), Json { sandbox, value })),
            ),
            View::LiveList(live) | View::LiveMap(live) => {
                Stored(sandbox.store(live.side), &Slot::Node(live.node)).serialize(out)
            }
            View::Other => Err(S::Error::custom(format!("{} is not data", kind(self.value)))),
        }
    }
}

/// The strings and numbers in a detached value, each with a hash of its place, and then its keys.
pub(crate) fn leaves(value: &Dynamic) -> (Vec<(u64, ImmutableString)>, String) {
    fn below(place: u64, step: &[u8]) -> u64 {
        step.iter()
            .chain(b"/")
            .fold(place, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    }
    fn walk(value: &Dynamic, place: u64, found: &mut (Vec<(u64, ImmutableString)>, String)) {
        match view(value) {
            View::Text(text) => found.0.push((place, text)),
            View::Int(int) => found.0.push((place, int.to_string().into())),
            View::Float(float) => found.0.push((place, float.to_string().into())),
            View::List(list) => (0u32..).zip(list.iter()).for_each(|(index, item)| {
                walk(item, below(place, &index.to_le_bytes()), found);
            }),
            View::Map(map) => map.iter().for_each(|(key, item)| {
                found.1.extend(["\n", key]);
                walk(item, below(place, key.as_bytes()), found);
            }),
            _ => {}
        }
    }
    let mut found = (Vec::new(), String::new());
    walk(value, 0, &mut found);
    found
}
