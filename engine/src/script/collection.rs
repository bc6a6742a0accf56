//! The few operations on lists and maps that built-ins are made of, for live and plain ones alike.

use rhai::{Array, Dynamic, Map};

use super::fuel::{charge, charge_bytes, charge_items};
use super::sandbox::{Phase, Sandbox};
use super::stop::{Outcome, Stop, fault_with, limit};
use super::value::{Handle, Side, View, expected, view, weigh};
use crate::limits::GROWTH_BYTES;
use crate::store::{Container, Edit, Place, Slot, WriteError};

/// How many list items shift along for a unit of fuel.
const SHIFTED_PER_UNIT: usize = 16;

/// A change to a collection, before its value is copied.
pub(super) enum Change<'a> {
    Set(&'a Dynamic),
    Insert(&'a Dynamic),
    Remove,
}

pub(super) fn is_list(value: &Dynamic) -> bool {
    matches!(view(value), View::List(_) | View::LiveList(_))
}

pub(super) fn is_map(value: &Dynamic) -> bool {
    matches!(view(value), View::Map(_) | View::LiveMap(_))
}

/// The index that `index` means in a list of `len`, counting from the end if it is negative.
pub(super) fn resolve_index(index: i64, len: usize) -> Option<usize> {
    let index = if index < 0 { index + len as i64 } else { index };
    usize::try_from(index).ok().filter(|&index| index < len)
}

impl Sandbox {
    #[inline]
    pub(super) fn container(&self, handle: Handle) -> Container<'_> {
        self.store(handle.side).container(handle.node)
    }

    pub(super) fn len(&self, collection: &Dynamic) -> Outcome<usize> {
        match view(collection) {
            View::List(list) => Ok(list.len()),
            View::Map(map) => Ok(map.len()),
            View::LiveList(live) | View::LiveMap(live) => Ok(self.container(live).len()),
            _ => Err(expected("a list or a map", collection)),
        }
    }

    pub(super) fn list_len(&self, list: &Dynamic) -> Outcome<usize> {
        if is_list(list) { self.len(list) } else { Err(expected("a list", list)) }
    }

    /// A list's items, or a map's values in key order, as they are now. Live ones stay live.
    pub(super) fn items(&self, collection: &Dynamic) -> Outcome<Array> {
        match view(collection) {
            View::List(list) => weigh(collection, 0).map(|()| list.clone()),
            View::Map(map) => weigh(collection, 0).map(|()| map.values().cloned().collect()),
            View::LiveList(live) | View::LiveMap(live) => {
                let container = self.container(live);
                charge_items(container.len())?;
                let mut items = Array::with_capacity(container.len());
                for slot in container.values() {
                    items.push(self.live(live.side, slot)?);
                }
                Ok(items)
            }
            _ => Err(expected("a list or a map", collection)),
        }
    }

    pub(super) fn list_items(&self, list: &Dynamic) -> Outcome<Array> {
        self.list_len(list).and_then(|_| self.items(list))
    }

    pub(super) fn keys(&self, map: &Dynamic) -> Outcome<Array> {
        let key = |key: &str| charge_bytes(key.len() + 64).map(|()| key.into());
        match view(map) {
            View::Map(map) => map.keys().map(|it| key(it)).collect(),
            View::LiveMap(live) => match self.container(live) {
                Container::Map(map) => map.iter().map(|(it, _)| key(it)).collect(),
                Container::List(_) => unreachable!("a map's handle points at a map"),
            },
            _ => Err(expected("a map", map)),
        }
    }

    /// The items of a list, or else the value alone.
    pub(super) fn one_or_many(&self, value: &Dynamic) -> Outcome<Vec<Dynamic>> {
        if is_list(value) { self.items(value) } else { Ok(vec![value.clone()]) }
    }

    /// A map's entries as they are now. Live values stay live.
    pub(super) fn entries(&self, map: &Dynamic) -> Outcome<Map> {
        if let View::Map(plain) = view(map) {
            return weigh(map, 0).and(charge_items(plain.len())).map(|()| plain.clone());
        }
        let keys =
            self.keys(map)?.into_iter().map(|key| key.cast::<rhai::ImmutableString>().into());
        Ok(keys.zip(self.items(map)?).collect())
    }

    pub(super) fn get(&self, collection: &Dynamic, place: &Place) -> Outcome<Option<Dynamic>> {
        let copy =
            |item: Option<&Dynamic>| item.map(|it| weigh(it, 0).map(|()| it.clone())).transpose();
        match (view(collection), place) {
            (View::List(list), Place::Index(index)) => copy(list.get(*index)),
            (View::Map(map), Place::Key(key)) => copy(map.get(key.as_str())),
            (View::LiveList(live) | View::LiveMap(live), _) => {
                self.container(live).get(place).map(|slot| self.live(live.side, slot)).transpose()
            }
            _ => Err(expected("a list or a map", collection)),
        }
    }

    /// Changes a collection. An index must be in range.
    pub(super) fn change(
        &mut self,
        collection: &mut Dynamic,
        place: Place,
        change: Change<'_>,
    ) -> Outcome<()> {
        if let (Place::Index(index), Change::Insert(_) | Change::Remove) = (&place, &change) {
            charge((self.len(collection)? - index) / SHIFTED_PER_UNIT)?;
        }
        if let View::LiveList(live) | View::LiveMap(live) = view(collection) {
            return self.write(live, place, change);
        }
        let copy =
            |value: &Dynamic| charge_items(1).and(weigh(value, 1)).map(|()| value.flatten_clone());
        let mismatch = "the place was made for this collection";
        match place {
            Place::Index(index) => {
                let mut list = collection.write_lock::<Array>().expect(mismatch);
                match change {
                    Change::Set(value) => list[index] = copy(value)?,
                    Change::Insert(value) => list.insert(index, copy(value)?),
                    Change::Remove => drop(list.remove(index)),
                }
            }
            Place::Key(key) => {
                let mut map = collection.write_lock::<Map>().expect(mismatch);
                match change {
                    Change::Set(value) | Change::Insert(value) => {
                        map.insert(key.as_str().into(), copy(value)?)
                    }
                    Change::Remove => map.remove(key.as_str()),
                };
            }
        }
        Ok(())
    }

    pub(super) fn write(&mut self, live: Handle, place: Place, change: Change<'_>) -> Outcome<()> {
        // Rhai calls the setter again after every method call and nested write.
        if let (Change::Set(value), Some(slot)) = (&change, self.container(live).get(&place))
            && is_identical(slot, live.side, value)
        {
            return Ok(());
        }
        if self.phase != Phase::Tool || live.side != Side::State {
            return Err(read_only());
        }
        let location = self.state.locate(live.node).map_err(write_failed)?;
        charge(8 + location.searched / SHIFTED_PER_UNIT)?;
        let mut draft = self.state.draft();
        let edit = match change {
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
        self.state.write(location, place, edit).map_err(write_failed)
    }
}

fn is_identical(slot: &Slot, side: Side, value: &Dynamic) -> bool {
    match (slot, view(value)) {
        (&Slot::Node(node), View::LiveMap(live) | View::LiveList(live)) => {
            live == Handle { side, node }
        }
        (Slot::Text(stored), View::Text(text)) => **stored == *text,
        (&Slot::Int(stored), View::Int(int)) => stored == int,
        (&Slot::Float(stored), View::Float(float)) => stored == float,
        (&Slot::Bool(stored), View::Bool(flag)) => stored == flag,
        (Slot::Null, View::Unit) => true,
        _ => false,
    }
}

#[cold]
pub(super) fn read_only() -> Box<Stop> {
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
