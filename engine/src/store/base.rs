//! The immutable tree that sessions start from.

use std::sync::Arc;

use super::Draft;
use super::node::{Body, Node, NodeId, Slot};
use crate::Digest;

/// An initial state. Episodes share the nodes of their world that they leave alone.
pub(crate) struct Base {
    pub(super) nodes: Vec<Arc<Node>>,
    pub(super) root: NodeId,
}

impl Base {
    /// Reads a state from JSON text, which must hold an object.
    pub(crate) fn parse(text: &str) -> serde_json::Result<Self> {
        let mut draft = Draft::starting_at(0);
        let mut input = serde_json::Deserializer::from_str(text);
        let root = draft.read(&mut input, 0)?;
        input.end()?;
        match root {
            Slot::Node(root) if !root.is_list() => {
                Ok(Self { nodes: draft.nodes.into_iter().map(Arc::new).collect(), root })
            }
            _ => Err(serde::de::Error::custom("the state must be an object, `{ ... }`")),
        }
    }

    /// Covers the values and their types, so that 5 and 5.0 differ, but not how they were written.
    pub(crate) fn digest(&self) -> Digest {
        let mut bytes = Vec::new();
        self.encode(&Slot::Node(self.root), &mut bytes);
        Digest::of_bytes(&bytes)
    }

    fn encode(&self, slot: &Slot, out: &mut Vec<u8>) {
        fn put(out: &mut Vec<u8>, tag: u8, number: u64, text: &str) {
            out.extend([tag].into_iter().chain(number.to_le_bytes()));
            out.extend_from_slice(text.as_bytes());
        }
        match slot {
            Slot::Null => put(out, b'n', 0, ""),
            Slot::Bool(flag) => put(out, b'b', (*flag).into(), ""),
            Slot::Int(int) => put(out, b'i', int.cast_unsigned(), ""),
            Slot::Float(float) => put(out, b'f', float.to_bits(), ""),
            Slot::Text(text) => put(out, b's', text.len() as u64, text),
            Slot::Node(id) => match &self.nodes[id.index()].body {
                Body::List(items) => {
                    put(out, b'l', items.len() as u64, "");
                    items.iter().for_each(|item| self.encode(item, out));
                }
                Body::Map(entries) => {
                    put(out, b'm', entries.len() as u64, "");
                    for (key, item) in entries.iter() {
                        put(out, b'k', key.len() as u64, key);
                        self.encode(item, out);
                    }
                }
            },
        }
    }
}

impl Default for Base {
    fn default() -> Self {
        Self::parse("{}").expect("an empty object is a state")
    }
}
