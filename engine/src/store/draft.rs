//! Builds new nodes, from their parts or from JSON, before a store takes them in.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::node::{Body, Entries, Key, Node, NodeId, Place, Slot};
use crate::limits::NESTING;

pub(crate) struct Draft {
    pub(super) first: usize,
    pub(super) nodes: Vec<Node>,
    /// How many values the nodes hold, for the growth quota.
    pub(super) values: usize,
}

impl Draft {
    pub(super) fn starting_at(first: usize) -> Self {
        Self { first, nodes: Vec::new(), values: 0 }
    }

    /// Adds a map. The entries must be sorted by key.
    pub(crate) fn map(&mut self, entries: Vec<(Key, Slot)>) -> Slot {
        debug_assert!(entries.is_sorted_by(|a, b| a.0 < b.0));
        let id = NodeId::of_map(self.next_index());
        for (key, slot) in &entries {
            self.set_home(slot, id, || Place::Key(key.clone()));
        }
        self.values += entries.len();
        self.nodes.push(Node { home: None, body: Body::Map(Entries::new(entries)) });
        Slot::Node(id)
    }

    pub(crate) fn list(&mut self, items: Vec<Slot>) -> Slot {
        let id = NodeId::of_list(self.next_index());
        for (index, slot) in items.iter().enumerate() {
            self.set_home(slot, id, || Place::Index(index));
        }
        self.values += items.len();
        self.nodes.push(Node { home: None, body: Body::List(items) });
        Slot::Node(id)
    }

    /// Adds a value that will sit inside `depth` containers.
    pub(crate) fn read<'de, D: Deserializer<'de>>(
        &mut self,
        input: D,
        depth: usize,
    ) -> Result<Slot, D::Error> {
        Reader { draft: self, depth }.deserialize(input)
    }

    pub(super) fn set_home(&mut self, slot: &Slot, parent: NodeId, place: impl FnOnce() -> Place) {
        if let Slot::Node(child) = slot {
            self.nodes[child.index() - self.first].home = Some((parent, place()));
        }
    }

    fn next_index(&self) -> usize {
        self.first + self.nodes.len()
    }
}

struct Reader<'a> {
    draft: &'a mut Draft,
    depth: usize,
}

impl Reader<'_> {
    fn enter<E: de::Error>(&self) -> Result<usize, E> {
        if self.depth >= NESTING {
            return Err(E::custom(format!("the state nests past the limit of {NESTING} levels")));
        }
        Ok(self.depth + 1)
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Slot;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Slot, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Slot;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Slot, E> {
        Ok(Slot::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Slot, E> {
        Ok(Slot::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Slot, E> {
        Ok(Slot::Int(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Slot, E> {
        i64::try_from(value).map(Slot::Int).map_err(|_| {
            E::custom(format!("{value} does not fit a 64-bit integer; write it as a string"))
        })
    }

    fn visit_f64<E>(self, value: f64) -> Result<Slot, E> {
        Ok(Slot::Float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Slot, E> {
        Ok(Slot::Text(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Slot, A::Error> {
        let depth = self.enter()?;
        let mut items = Vec::new();
        while let Some(item) = input.next_element_seed(Reader { draft: self.draft, depth })? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(self.draft.list(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Slot, A::Error> {
        let depth = self.enter()?;
        let mut entries = Vec::new();
        while let Some(key) = input.next_key::<Key>()? {
            entries.push((key, input.next_value_seed(Reader { draft: self.draft, depth })?));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let key = &pair[0].0;
            return Err(de::Error::custom(format!("the object that ends here has `{key}` twice")));
        }
        entries.shrink_to_fit();
        Ok(self.draft.map(entries))
    }
}
