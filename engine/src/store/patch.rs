//! What a store lays over its base: a patch for each changed container, and a journal of writes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::node::{Key, NodeId, Place, Slot};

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

#[derive(Clone)]
pub(super) struct Write {
    pub node: NodeId,
    pub place: Place,
    pub before: Option<Slot>,
    pub after: Option<Slot>,
    /// Where `written` holds the path and the new value. Empty if the canonical form is unchanged.
    pub path: Range<usize>,
    pub value: Range<usize>,
}

impl ListPatch {
    pub(super) fn apply(
        &mut self,
        own: &[Slot],
        index: usize,
        occupied: bool,
        value: Option<Slot>,
    ) {
        match (occupied, value) {
            (true, Some(value)) if index < self.kept => drop(self.replaced.insert(index, value)),
            (true, Some(value)) => self.tail[index - self.kept] = value,
            (true, None) => {
                self.unshare(own, index);
                self.tail.remove(index - self.kept);
            }
            (false, Some(value)) => {
                self.unshare(own, index);
                self.tail.insert(index - self.kept, value);
            }
            (false, None) => {}
        }
    }

    /// Moves the items from `index` on into the tail, where they can shift.
    fn unshare(&mut self, own: &[Slot], index: usize) {
        if index < self.kept {
            let moved = (index..self.kept)
                .map(|at| self.replaced.remove(&at).unwrap_or_else(|| own[at].clone()));
            self.tail.splice(0..0, moved);
            self.kept = index;
        }
    }
}
