//! Reading: a container as its node and its patch show it together.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Store;
use super::node::{Body, Key, NodeId, Place, Slot};

#[derive(Clone)]
pub(super) struct MapPatch {
    /// None hides the node's own entry.
    pub entries: BTreeMap<Key, Option<Slot>>,
    pub len: usize,
}

/// The first `kept` of the node's own items, some of them replaced, and then `tail`.
#[derive(Clone)]
pub(super) struct ListPatch {
    pub kept: usize,
    pub replaced: BTreeMap<usize, Slot>,
    pub tail: Vec<Slot>,
}

#[derive(Clone, Copy)]
pub(crate) enum Container<'a> {
    Map(MapView<'a>),
    List(ListView<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct MapView<'a> {
    own: &'a [(Key, Slot)],
    patch: Option<&'a MapPatch>,
}

#[derive(Clone, Copy)]
pub(crate) struct ListView<'a> {
    own: &'a [Slot],
    patch: Option<&'a ListPatch>,
}

impl Store {
    #[inline]
    pub(crate) fn container(&self, id: NodeId) -> Container<'_> {
        match &self.node(id).body {
            Body::Map(own) => Container::Map(MapView { own, patch: self.map_patches.get(&id) }),
            Body::List(own) => Container::List(ListView { own, patch: self.list_patches.get(&id) }),
        }
    }

    pub(crate) fn is_list(&self, id: NodeId) -> bool {
        matches!(self.node(id).body, Body::List(_))
    }

    pub(crate) fn to_value(&self, slot: &Slot) -> Value {
        serde_json::to_value(Stored(self, slot)).expect("a state is plain data")
    }
}

impl<'a> Container<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Map(map) => map.len(),
            Self::List(list) => list.len(),
        }
    }

    pub(crate) fn get(self, place: &Place) -> Option<&'a Slot> {
        match (self, place) {
            (Self::Map(map), Place::Key(key)) => map.get(key),
            (Self::List(list), Place::Index(index)) => list.get(*index),
            _ => None,
        }
    }

    /// A list's items, or a map's values in key order.
    pub(crate) fn values(self) -> impl Iterator<Item = &'a Slot> {
        let (map, list) = match self {
            Self::Map(map) => (Some(map.iter().map(|(_, slot)| slot)), None),
            Self::List(list) => (None, Some(list.iter())),
        };
        map.into_iter().flatten().chain(list.into_iter().flatten())
    }
}

impl<'a> MapView<'a> {
    pub(crate) fn len(self) -> usize {
        self.patch.map_or(self.own.len(), |patch| patch.len)
    }

    #[inline]
    pub(crate) fn get(self, key: &str) -> Option<&'a Slot> {
        if let Some(entry) = self.patch.and_then(|patch| patch.entries.get(key)) {
            return entry.as_ref();
        }
        // In a record, comparing lengths rules out most keys faster than ordering them would.
        if self.own.len() <= 16 {
            return self.own.iter().find(|(own, _)| own == key).map(|(_, slot)| slot);
        }
        let index = self.own.binary_search_by(|(own, _)| own.as_str().cmp(key)).ok()?;
        Some(&self.own[index].1)
    }

    /// The entries in key order.
    pub(crate) fn iter(self) -> impl Iterator<Item = (&'a Key, &'a Slot)> {
        let mut own = self.own.iter().peekable();
        let mut patched = self.patch.map(|it| it.entries.iter()).unwrap_or_default().peekable();
        std::iter::from_fn(move || {
            loop {
                let order = match (own.peek(), patched.peek()) {
                    (Some((own, _)), Some((patched, _))) => own.cmp(patched),
                    (_, None) => Ordering::Less,
                    (None, _) => Ordering::Greater,
                };
                if order == Ordering::Less {
                    return own.next().map(|(key, slot)| (key, slot));
                }
                if order == Ordering::Equal {
                    own.next();
                }
                if let (key, Some(slot)) = patched.next()? {
                    return Some((key, slot));
                }
            }
        })
    }
}

impl<'a> ListView<'a> {
    pub(crate) fn len(self) -> usize {
        self.patch.map_or(self.own.len(), |patch| patch.kept + patch.tail.len())
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<&'a Slot> {
        match self.patch {
            None => self.own.get(index),
            Some(patch) if index >= patch.kept => patch.tail.get(index - patch.kept),
            Some(patch) => patch.replaced.get(&index).or(self.own.get(index)),
        }
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = &'a Slot> {
        (0..self.len()).filter_map(move |index| self.get(index))
    }
}

/// Serialises a stored value in canonical form.
pub(crate) struct Stored<'a>(pub &'a Store, pub &'a Slot);

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(store, slot) = *self;
        match slot {
            Slot::Null => out.serialize_unit(),
            Slot::Bool(value) => out.serialize_bool(*value),
            Slot::Int(value) => out.serialize_i64(*value),
            Slot::Float(value) => crate::json::serialize_float(*value, out),
            Slot::Text(text) => out.serialize_str(text),
            Slot::Node(id) => match store.container(*id) {
                Container::Map(map) => {
                    out.collect_map(map.iter().map(|(key, it)| (key.as_str(), Stored(store, it))))
                }
                Container::List(list) => out.collect_seq(list.iter().map(|it| Stored(store, it))),
            },
        }
    }
}
