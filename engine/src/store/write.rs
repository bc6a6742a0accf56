//! Writing: patches, the journal, and rolling it back.

use std::collections::BTreeMap;
use std::ops::Range;

use super::node::{Body, Key, NodeId, Place, Slot};
use super::patch::{ListPatch, MapPatch, Write};
use super::view::Container;
use super::{Draft, Store};
use crate::json::Writer;
use crate::limits::GROWTH_BYTES;

/// What the growth quota counts for a value in memory, beside its text.
const BYTES_PER_VALUE: usize = 32;

/// A change to one place in a container. Indexes must be in range.
pub(crate) enum Edit {
    /// Adds or replaces a map's entry, or replaces a list's item.
    Set(Draft, Slot),
    /// Puts an item into a list, before the one at that index.
    Insert(Draft, Slot),
    Remove,
}

#[derive(Debug, PartialEq)]
pub(crate) enum WriteError {
    /// The container is no longer part of the state.
    Removed,
    Full,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Checkpoint {
    journal: usize,
    added: usize,
    written: usize,
    grown: usize,
}

/// A write as rules see it. The path and the new value are JSON text.
pub(crate) struct Change<'a> {
    pub path: &'a str,
    pub before: Option<&'a Slot>,
    pub after: Option<&'a str>,
}

/// A container that is part of the state, and the way to it from the root.
pub(crate) struct Location {
    node: NodeId,
    pointer: Key,
    /// How many containers a value put here would be inside.
    pub depth: usize,
    /// How many list items were looked at to find it.
    pub searched: usize,
}

impl Store {
    pub(crate) fn locate(&self, node: NodeId) -> Result<Location, WriteError> {
        if node == self.root() {
            return Ok(Location { node, pointer: Key::default(), depth: 1, searched: 0 });
        }
        let (parent, place) = self.node(node).home.as_ref().ok_or(WriteError::Removed)?;
        let mut location = self.locate(*parent)?;
        let wanted = Some(&Slot::Node(node));
        match (self.container(*parent), place) {
            (parent, place) if parent.get(place) == wanted => {
                place.push_onto(&mut location.pointer);
            }
            // Items shift by a few places at a time, so look outwards from where it was.
            (Container::List(list), &Place::Index(was)) => {
                let index = (1..=list.len().max(was))
                    .flat_map(|distance| [was.wrapping_sub(distance), was + distance])
                    .find(|&index| list.get(index) == wanted)
                    .ok_or(WriteError::Removed)?;
                location.searched += index.abs_diff(was);
                Place::Index(index).push_onto(&mut location.pointer);
            }
            _ => return Err(WriteError::Removed),
        }
        Ok(Location { node, depth: location.depth + 1, ..location })
    }

    /// Makes and journals an edit. After `Full` the caller must roll back.
    pub(crate) fn write(
        &mut self,
        at: Location,
        place: Place,
        edit: Edit,
    ) -> Result<(), WriteError> {
        let Location { node, mut pointer, .. } = at;
        let current = || self.container(node).get(&place).cloned();
        let (before, new) = match edit {
            Edit::Set(draft, slot) => (current(), Some((draft, slot))),
            Edit::Insert(draft, slot) => (None, Some((draft, slot))),
            Edit::Remove => (current(), None),
        };
        let after = new.map(|(mut draft, slot)| {
            draft.set_home(&slot, node, || place.clone());
            self.grown += draft.values * BYTES_PER_VALUE;
            self.adopt(draft);
            slot
        });
        self.apply(node, &place, before.is_some(), after.clone());

        let mut written = std::mem::take(&mut self.written);
        let start = written.len();
        let (mut path, mut value) = (start..start, start..start);
        let sign = match (&before, &after) {
            (None, None) => None,
            (Some(before), Some(after)) => (!before.same_as(after)).then_some('='),
            (None, Some(_)) => Some('+'),
            (Some(_), None) => Some('-'),
        };
        if let Some(sign) = sign {
            place.push_onto(&mut pointer);
            written.reserve(512);
            written.push(sign);
            Writer::append(&mut written, |out| out.text(&pointer));
            path = start + 1..written.len();
            if let Some(after) = &after {
                Writer::append(&mut written, |out| self.write_json(out, after));
            }
            value = path.end..written.len();
            written.push('\n');
        }
        self.grown += written.len() - start + BYTES_PER_VALUE;
        self.written = written;
        self.journal.push(Write { node, place, before, after, path, value });
        if self.grown > GROWTH_BYTES { Err(WriteError::Full) } else { Ok(()) }
    }

    /// Replaces a scalar as a part of the initial state, which no rollback undoes.
    pub(crate) fn preset(&mut self, node: NodeId, place: &Place, scalar: Slot) {
        self.apply(node, place, true, Some(scalar));
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            journal: self.journal.len(),
            added: self.added.len(),
            written: self.written.len(),
            grown: self.grown,
        }
    }

    pub(crate) fn roll_back(&mut self, to: Checkpoint) {
        while self.journal.len() > to.journal {
            let Write { node, place, before, after, .. } = self.journal.pop().expect("not empty");
            self.apply(node, &place, after.is_some(), before);
        }
        // These ids will be given to other nodes.
        for index in (to.added..self.added.len()).map(|index| self.base.nodes.len() + index) {
            self.map_patches.remove(&NodeId::of_map(index));
            self.list_patches.remove(&NodeId::of_list(index));
        }
        self.added.truncate(to.added);
        self.written.truncate(to.written);
        self.grown = to.grown;
    }

    /// The canonical form of the writes made between two checkpoints.
    pub(crate) fn written(&self, during: &Range<Checkpoint>) -> &str {
        &self.written[during.start.written..during.end.written]
    }

    pub(crate) fn changes(&self, during: &Range<Checkpoint>) -> impl Iterator<Item = Change<'_>> {
        let writes = self.journal[during.start.journal..during.end.journal].iter();
        writes.filter(|write| !write.path.is_empty()).map(|write| Change {
            path: &self.written[write.path.clone()],
            before: write.before.as_ref(),
            after: write.after.as_ref().map(|_| &self.written[write.value.clone()]),
        })
    }

    /// Puts `value` at `place`, in the stead of what is there if `occupied`.
    fn apply(&mut self, node: NodeId, place: &Place, occupied: bool, value: Option<Slot>) {
        self.patched |= 1 << (node.index() % 64);
        let own = match self.base.nodes.get(node.index()) {
            Some(own) => own,
            None => &self.added[node.index() - self.base.nodes.len()],
        };
        match (&own.body, place) {
            (Body::Map(own), Place::Key(key)) => {
                let fresh = || MapPatch { entries: BTreeMap::new(), len: own.len() };
                let patch = self.map_patches.entry(node).or_insert_with(fresh);
                patch.len = patch.len + usize::from(value.is_some()) - usize::from(occupied);
                patch.entries.insert(key.clone(), value);
            }
            (Body::List(own), &Place::Index(index)) => {
                let fresh =
                    || ListPatch { kept: own.len(), replaced: BTreeMap::new(), tail: vec![] };
                self.list_patches
                    .entry(node)
                    .or_insert_with(fresh)
                    .apply(own, index, occupied, value);
            }
            _ => unreachable!("a key for a list, or an index for a map"),
        }
    }
}
