//! Changing lists and maps, live and plain ones alike.

use super::context::{Host, Phase};
use super::reading::unmetered;
use crate::limits::GROWTH_BYTES;
use crate::script::fuel::cost;
use crate::script::stop::{Result, Stop, fault, fault_with, limit};
use crate::script::value::{Handle, Shared, Side, Text, Value, expected};
use crate::store::{Edit, Place, WriteError};

/// A change to a collection.
pub(crate) enum Change<'a> {
    Set(Value<'a>),
    Insert(Value<'a>),
    Remove,
}

impl<'a> Host<'a> {
    /// Pays for a value that will sit inside `depth` containers, as if all its parts were copied.
    /// That bounds the work of whatever walks it later.
    #[inline]
    pub(crate) fn weigh(&self, value: &Value<'a>, depth: usize) -> Result<()> {
        match value {
            Value::List(_) | Value::Map(_) => {
                self.charge(cost::items(value.weight().within(depth)?))
            }
            _ => Ok(()),
        }
    }

    /// The contents of a plain list or map of `len` items, to be changed.
    #[inline]
    pub(crate) fn own<'v, T: Clone>(&self, len: usize, shared: &'v mut Shared<T>) -> &'v mut T {
        if !shared.is_unique() {
            self.meter.burn(cost::shifted(len));
        }
        shared.to_mut()
    }

    /// Changes a collection. An index must be in range.
    pub(crate) fn change(
        &mut self,
        collection: &mut Value<'a>,
        place: Place,
        change: Change<'a>,
    ) -> Result<()> {
        if let (Place::Index(index), Change::Insert(_) | Change::Remove) = (&place, &change) {
            self.charge(cost::shifted(self.len(collection)? - index))?;
        }
        if let Value::LiveList(live) | Value::LiveMap(live) = collection {
            return self.write(*live, place, change);
        }
        if let Change::Set(value) | Change::Insert(value) = &change {
            self.charge(cost::items(1))?;
            self.weigh(value, 1)?;
        }
        match (collection, place) {
            (Value::List(list), Place::Index(index)) => {
                let list = self.own(list.len(), list);
                match change {
                    Change::Set(value) => list[index] = value,
                    Change::Insert(value) => list.insert(index, value),
                    Change::Remove => _ = list.remove(index),
                }
            }
            (Value::Map(map), Place::Key(key)) => {
                let map = self.own(map.len(), map);
                match change {
                    Change::Set(value) | Change::Insert(value) => {
                        map.insert(Text::copy_of(&key), value);
                    }
                    Change::Remove => map.remove(&key),
                }
            }
            _ => unreachable!("the place was made for this collection"),
        }
        Ok(())
    }

    pub(crate) fn push(&mut self, list: &mut Value<'a>, item: Value<'a>) -> Result<()> {
        let end = Place::Index(self.list_len(list)?);
        self.change(list, end, Change::Insert(item))
    }

    pub(crate) fn append(&mut self, list: &mut Value<'a>, more: &Value<'a>) -> Result<()> {
        self.list_len(list)?;
        self.list_items(more)?.iter().try_for_each(|item| self.push(list, item.clone()))
    }

    pub(crate) fn mixin(&mut self, map: &mut Value<'a>, more: &Value<'a>) -> Result<()> {
        if !map.is_map() {
            return Err(expected("a map", map));
        }
        for (key, value) in self.entries(more)?.iter() {
            self.change(map, Place::Key((&**key).into()), Change::Set(value.clone()))?;
        }
        Ok(())
    }

    /// `owner.name = value`, where the owner is not a plain map.
    pub(crate) fn set_field(
        &mut self,
        owner: &Value<'a>,
        name: &str,
        value: Value<'a>,
    ) -> Result<()> {
        if let Value::LiveMap(live) = owner {
            return self.write(*live, Place::Key(name.into()), Change::Set(value));
        }
        let current = self.field(owner, name)?;
        match (self.equal(&current, &value), owner) {
            (Ok(true), _) => Ok(()),
            (_, Value::Run) => Err(read_only()),
            _ => Err(fault(format!("`{name}` of {} cannot be set", owner.kind()))),
        }
    }

    /// `owner[key] = value`, where the owner is neither plain nor a string or an integer.
    pub(crate) fn set_index(
        &mut self,
        owner: &Value<'a>,
        key: &Value<'a>,
        value: Value<'a>,
    ) -> Result<()> {
        match owner {
            Value::LiveList(live) => {
                self.write(*live, self.item_at(*live, key)?, Change::Set(value))
            }
            Value::LiveMap(_) | Value::Run => self.set_field(owner, self.map_key(key)?, value),
            _ => Err(expected("a list or a map before `[`", owner)),
        }
    }

    fn write(&mut self, live: Handle, place: Place, change: Change<'a>) -> Result<()> {
        // To set what is already there is no write, even for a rule.
        if let Change::Set(value) = &change
            && let Some(slot) = self.container(live).get(&place)
            && unmetered(live.side, slot).is_identical(value)
        {
            return Ok(());
        }
        if self.phase != Phase::Tool || live.side != Side::State {
            return Err(read_only());
        }
        let location = self.sandbox.state.locate(live.node).map_err(write_failed)?;
        self.charge(cost::STATE_WRITE + cost::shifted(location.searched))?;
        let mut draft = self.sandbox.state.draft();
        let edit = match &change {
            Change::Set(value) => {
                let slot = self.to_slot(value, &mut draft, location.depth)?;
                Edit::Set(draft, slot)
            }
            Change::Insert(value) => {
                let slot = self.to_slot(value, &mut draft, location.depth)?;
                Edit::Insert(draft, slot)
            }
            Change::Remove => Edit::Remove,
        };
        self.sandbox.state.write(location, place, edit).map_err(write_failed)
    }
}

#[cold]
fn read_only() -> Box<Stop> {
    fault_with("rules cannot change the state or the run", "change a `.copy()` of the value")
}

#[cold]
fn write_failed(error: WriteError) -> Box<Stop> {
    match error {
        WriteError::Removed => fault_with(
            "this value was removed from the state or replaced, so a write to it would be lost",
            "change it before it is removed, or change the copy that `remove` returns",
        ),
        WriteError::Full => {
            limit(format!("the state grew past the limit of {} MiB", GROWTH_BYTES >> 20))
        }
    }
}
