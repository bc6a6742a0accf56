//! Reading: a container as its node and its patch show it together.

use std::cmp::Ordering;
use std::sync::Arc;

use serde_json::Value;

use super::Store;
use super::base::Base;
use super::node::{Body, Entries, Key, Node, NodeId, Place, Slot};
use super::patch::{ListPatch, MapPatch};
use crate::json::{self, AppendError, Writer};

#[derive(Clone, Copy)]
pub(crate) enum Container<'a> {
    Map(MapView<'a>),
    List(ListView<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct MapView<'a> {
    own: &'a Entries,
    patch: Option<&'a MapPatch>,
}

#[derive(Clone, Copy)]
pub(crate) struct ListView<'a> {
    own: &'a [Slot],
    patch: Option<&'a ListPatch>,
}

impl Store {
    #[inline(always)]
    pub(crate) fn container(&self, id: NodeId) -> Container<'_> {
        let patched = self.may_be_patched(id).then_some(self);
        match &self.node(id).body {
            Body::Map(own) => Container::Map(MapView {
                own,
                patch: patched.and_then(|it| it.map_patches.get(&id)),
            }),
            Body::List(own) => Container::List(ListView {
                own,
                patch: patched.and_then(|it| it.list_patches.get(&id)),
            }),
        }
    }

    /// The state as it stands now, as the start of other stores.
    pub(crate) fn freeze(&self) -> Base {
        let added = self.added.iter().cloned().map(Arc::new);
        let mut nodes: Vec<_> = self.base.nodes.iter().cloned().chain(added).collect();
        for &id in self.map_patches.keys().chain(self.list_patches.keys()) {
            let body = match self.container(id) {
                Container::Map(map) => {
                    let entries = map.iter().map(|(key, slot)| (key.clone(), slot.clone()));
                    Body::Map(Entries::new(entries.collect()))
                }
                Container::List(list) => Body::List(list.iter().cloned().collect()),
            };
            nodes[id.index()] = Arc::new(Node { home: self.node(id).home.clone(), body });
        }
        Base { nodes, root: self.root() }
    }

    /// A stored value as its canonical form would be read.
    pub(crate) fn to_value(&self, slot: &Slot) -> Value {
        match *slot {
            Slot::Null => Value::Null,
            Slot::Bool(flag) => flag.into(),
            Slot::Int(int) => int.into(),
            Slot::Float(float) => json::as_integer(float).map_or(float.into(), Into::into),
            Slot::Text(ref text) => (**text).into(),
            Slot::Node(id) => match self.container(id) {
                Container::Map(map) => {
                    map.iter().map(|(key, it)| (key.as_str(), self.to_value(it))).collect()
                }
                Container::List(list) => list.iter().map(|it| self.to_value(it)).collect(),
            },
        }
    }

    pub(crate) fn write_json(&self, out: &mut Writer<'_>, slot: &Slot) -> Result<(), AppendError> {
        let write = |out: &mut Writer<'_>, slot| self.write_json(out, slot);
        match *slot {
            Slot::Null => out.word("null"),
            Slot::Bool(flag) => out.flag(flag),
            Slot::Int(int) => out.int(int),
            Slot::Float(float) => out.float(float),
            Slot::Text(ref text) => out.text(text),
            Slot::Node(id) => match self.container(id) {
                Container::Map(MapView { own, patch: None }) => {
                    out.map(own.iter().map(|(key, it)| (key.as_str(), it)), write)
                }
                Container::Map(map) => {
                    out.map(map.iter().map(|(key, it)| (key.as_str(), it)), write)
                }
                Container::List(list) => out.list(list.iter(), write),
            },
        }
    }
}

impl Base {
    pub(crate) fn to_value(self: &Arc<Self>) -> Value {
        Store::new(self.clone()).to_value(&Slot::Node(self.root))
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

    #[inline]
    pub(crate) fn entry(self, key: &str) -> Option<&'a Slot> {
        if let Self::Map(map) = self { map.get(key) } else { None }
    }

    /// A map's keys in order. A list has none.
    pub(crate) fn keys(self) -> impl Iterator<Item = &'a Key> {
        let map = if let Self::Map(map) = self { Some(map) } else { None };
        map.into_iter().flat_map(|map| map.iter().map(|(key, _)| key))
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

    #[inline(always)]
    pub(crate) fn get(self, key: &str) -> Option<&'a Slot> {
        if let Some(entry) = self.patch.and_then(|patch| patch.entries.get(key)) {
            return entry.as_ref();
        }
        self.own.find(key)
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
