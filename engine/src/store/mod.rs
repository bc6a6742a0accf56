//! A session's state: a shared, immutable tree with the session's own changes laid over it.
//!
//! Nodes never change once built. A write goes into a patch of the container that it touches, so
//! it costs the same in a map of ten entries as in one of a million, and into a journal, from
//! which it can be undone.

mod base;
mod diff;
mod draft;
mod node;
mod patch;
mod view;
mod write;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use foldhash::HashMap;

pub(crate) use base::Base;
pub use diff::{Difference, DifferenceKind};
pub(crate) use draft::Draft;
use node::Node;
pub(crate) use node::{Body, Key, NodeId, Place, Slot, split_pointer};
use patch::{ListPatch, MapPatch, Write};
pub(crate) use view::Container;
pub(crate) use write::{Checkpoint, Edit, WriteError};

#[derive(Clone, Default)]
pub(crate) struct Store {
    base: Arc<Base>,
    /// Nodes built since the start. Their ids follow the base's.
    added: Vec<Node>,
    map_patches: HashMap<NodeId, MapPatch>,
    list_patches: HashMap<NodeId, ListPatch>,
    /// A bit for each patched node, by its index. It spares most reads a look for a patch.
    patched: u64,
    journal: Vec<Write>,
    /// Each write in canonical form, as it stood at the time: `+"/path"value` and a newline.
    written: String,
    grown: usize,
}

impl Store {
    pub(crate) fn new(base: Arc<Base>) -> Self {
        Self {
            base,
            added: Vec::new(),
            map_patches: HashMap::default(),
            list_patches: HashMap::default(),
            patched: 0,
            journal: Vec::new(),
            written: String::new(),
            grown: 0,
        }
    }

    pub(crate) fn root(&self) -> NodeId {
        self.base.root
    }

    /// A draft whose nodes can be added to this store as it stands now.
    pub(crate) fn draft(&self) -> Draft {
        Draft::starting_at(self.base.nodes.len() + self.added.len())
    }

    /// Takes in a draft's nodes without linking them into the tree.
    pub(crate) fn adopt(&mut self, mut draft: Draft) {
        debug_assert_eq!(draft.first, self.base.nodes.len() + self.added.len());
        self.added.append(&mut draft.nodes);
    }

    /// A node of the initial state as the world gave it. None for one that was built since.
    #[inline]
    pub(crate) fn base_body(&self, id: NodeId) -> Option<&Body> {
        self.base.nodes.get(id.index()).map(|node| &node.body)
    }

    #[inline(always)]
    pub(crate) fn is_patched(&self, id: NodeId) -> bool {
        self.may_be_patched(id) && self.has_patch(id)
    }

    #[inline(never)]
    fn has_patch(&self, id: NodeId) -> bool {
        self.map_patches.contains_key(&id) || self.list_patches.contains_key(&id)
    }

    #[inline]
    fn may_be_patched(&self, id: NodeId) -> bool {
        self.patched >> (id.index() % 64) & 1 == 1
    }

    #[inline]
    fn node(&self, id: NodeId) -> &Node {
        match self.base.nodes.get(id.index()) {
            Some(node) => node,
            None => &self.added[id.index() - self.base.nodes.len()],
        }
    }
}
