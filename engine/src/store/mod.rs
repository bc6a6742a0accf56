//! A session's state: a shared, immutable tree with the session's own changes laid over it.
//!
//! Nodes never change once built. A write goes into a patch of the container that it touches, so
//! it costs the same in a map of ten entries as in one of a million, and into a journal, from
//! which it can be undone.

mod base;
mod diff;
mod draft;
mod node;
mod view;
mod write;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use foldhash::HashMap;

pub(crate) use base::Base;
pub use diff::{Difference, DifferenceKind};
pub(crate) use draft::Draft;
pub(crate) use node::{Body, Key, NodeId, Place, Slot, split_pointer};
use node::{Entries, Node};
pub(crate) use view::Container;
use view::{ListPatch, MapPatch};
use write::Write;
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
