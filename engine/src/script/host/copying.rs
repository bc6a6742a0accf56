//! Turning a value into something else: a plain copy, a part of the state, text or JSON.

use super::context::Host;
use crate::json::{AppendError, Writer};
use crate::limits::GROWTH_BYTES;
use crate::script::fuel::cost;
use crate::script::stop::{Result, Stop, failed, fault, limit};
use crate::script::value::{Items, Map, Text, Value, deeper, finite};
use crate::store::{Container, Draft, Slot, Store};

impl<'a> Host<'a> {
    /// A copy of `value` with nothing live in it, to sit inside `depth` containers.
    pub(crate) fn detach(&self, value: &Value<'a>, depth: usize) -> Result<Value<'a>> {
        let weight = value.weight();
        if weight.is_plain {
            return self.charge(cost::copied(weight.within(depth)?)).map(|()| value.clone());
        }
        self.charge(cost::copied(1))?;
        if value.is_list() {
            let (items, depth) = (self.snapshot(value)?, deeper(depth)?);
            let copies = items.iter(self).map(|item| self.detach(&item, depth));
            return copies.collect::<Result<Items<'a>>>().map(Into::into);
        }
        if value.is_map() {
            let (entries, depth) = (self.entries(value)?, deeper(depth)?);
            let copies = entries.iter().map(|(key, it)| Ok((key.clone(), self.detach(it, depth)?)));
            return Ok(Map::of_sorted(copies.collect::<Result<_>>()?).into());
        }
        Err(not_data(value))
    }

    /// Copies `value` into a draft, to sit inside `depth` containers.
    pub(super) fn to_slot(
        &self,
        value: &Value<'a>,
        draft: &mut Draft,
        depth: usize,
    ) -> Result<Slot> {
        self.charge(cost::copied(1))?;
        Ok(match *value {
            Value::Unit => Slot::Null,
            Value::Bool(flag) => Slot::Bool(flag),
            Value::Int(int) => Slot::Int(int),
            Value::Float(float) => Slot::Float(finite(float)?),
            Value::Text(ref text) => {
                self.charge(cost::bytes(text.len()))?;
                Slot::Text(text.to_stored())
            }
            Value::List(ref list) => {
                let (depth, mut items) = (deeper(depth)?, Vec::with_capacity(list.len()));
                for item in list.iter() {
                    items.push(self.to_slot(item, draft, depth)?);
                }
                draft.list(items)
            }
            Value::Map(ref map) => {
                let (depth, mut entries) = (deeper(depth)?, Vec::with_capacity(map.len()));
                for (key, item) in map.iter() {
                    self.charge(cost::bytes(key.len()))?;
                    entries.push(((&**key).into(), self.to_slot(item, draft, depth)?));
                }
                draft.map(entries)
            }
            Value::LiveList(live) | Value::LiveMap(live) => {
                self.copy_stored(self.store(live.side), &Slot::Node(live.node), draft, depth)?
            }
            _ => return Err(not_data(value)),
        })
    }

    pub(super) fn copy_stored(
        &self,
        store: &Store,
        slot: &Slot,
        draft: &mut Draft,
        depth: usize,
    ) -> Result<Slot> {
        self.charge(cost::copied(1))?;
        let node = match slot {
            Slot::Node(node) => *node,
            Slot::Text(text) => return self.charge(cost::bytes(text.len())).map(|()| slot.clone()),
            _ => return Ok(slot.clone()),
        };
        let depth = deeper(depth)?;
        let mut copy = |slot| self.copy_stored(store, slot, draft, depth);
        Ok(match store.container(node) {
            Container::List(list) => {
                let items = list.iter().map(copy).collect::<Result<_>>()?;
                draft.list(items)
            }
            Container::Map(map) => {
                let entries = map.iter().map(|(key, item)| Ok((key.clone(), copy(item)?)));
                let entries = entries.collect::<Result<_>>()?;
                draft.map(entries)
            }
        })
    }

    /// A value as text: a string as it is, `()` as nothing, and a list or a map as JSON.
    pub(crate) fn display(&self, value: &Value<'a>) -> Result<Text<'a>> {
        Ok(match *value {
            Value::Unit => "".into(),
            Value::Bool(flag) => if flag { "true" } else { "false" }.into(),
            Value::Int(int) => Text::of_int(int),
            Value::Float(float) => format!("{float:?}").into(),
            Value::Text(ref text) => text.to_plain(),
            _ if value.is_list() || value.is_map() => self.to_json(value)?.into(),
            _ => value.kind().into(),
        })
    }

    /// What `fail(message)` and `throw message` end a script with.
    pub(crate) fn failure(&self, message: &Value<'a>) -> Box<Stop> {
        match self.display(message) {
            Ok(message) if message.is_empty() => failed("The call failed."),
            Ok(message) => failed(&*message),
            Err(stop) => stop,
        }
    }

    pub(crate) fn to_json(&self, value: &Value<'a>) -> Result<String> {
        let mut out = String::new();
        self.append_json(&mut out, value).map(|()| out)
    }

    pub(super) fn append_json(&self, out: &mut String, value: &Value<'a>) -> Result<()> {
        let start = out.len();
        match self.append_within(out, value, GROWTH_BYTES) {
            Ok(()) => self.charge(cost::json_written(out.len() - start)),
            Err(AppendError::NotData(message)) => Err(fault(message)),
            Err(AppendError::TooLarge) => {
                self.charge(cost::json_written(GROWTH_BYTES))?;
                Err(limit(format!("a value is past the limit of {} MiB", GROWTH_BYTES >> 20)))
            }
        }
    }

    /// Appends a value in canonical form if it takes at most `most` bytes, and else nothing.
    pub(crate) fn append_within(
        &self,
        out: &mut String,
        value: &Value<'a>,
        most: usize,
    ) -> Result<(), AppendError> {
        Writer::within(out, most, |out| self.write_json(out, value))
    }

    fn write_json(&self, out: &mut Writer<'_>, value: &Value<'a>) -> Result<(), AppendError> {
        match *value {
            Value::Unit => out.word("null"),
            Value::Bool(flag) => out.flag(flag),
            Value::Int(int) => out.int(int),
            Value::Float(float) => out.float(float),
            Value::Text(ref text) => out.text(text),
            Value::List(ref list) => out.list(list.iter(), |out, it| self.write_json(out, it)),
            Value::Map(ref map) => {
                let entries = map.iter().map(|(key, it)| (&**key, it));
                out.map(entries, |out, it| self.write_json(out, it))
            }
            Value::LiveList(live) | Value::LiveMap(live) => {
                self.store(live.side).write_json(out, &Slot::Node(live.node))
            }
            _ => Err(AppendError::NotData(format!("{} is not data", value.kind()))),
        }
    }
}

fn not_data(value: &Value<'_>) -> Box<Stop> {
    fault(format!("{} is not data, and cannot be stored, sent or returned", value.kind()))
}
