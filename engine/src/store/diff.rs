//! The net difference between two states that share a base.

use foldhash::HashSet;
use serde::Serialize;
use serde_json::Value;

use super::node::{Key, NodeId, Place, Slot};
use super::{Container, Store};

/// One step from the initial state to the final one. Applied in order, the steps give the latter.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    /// What happened at the path.
    pub op: DifferenceKind,
    /// A JSON pointer.
    pub path: String,
    /// Null for an addition.
    pub before: Value,
    /// Null for a removal.
    pub after: Value,
}

/// The kinds of [`Difference`], with the meanings that JSON Patch gives them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    /// A new entry, or an item inserted before the one at that index.
    Add,
    /// An entry or item taken out.
    Remove,
    /// Another value in the same place.
    Replace,
}

impl Store {
    /// What changed since `initial`, which must be this store at an earlier time.
    pub(crate) fn diff(&self, initial: &Self) -> Vec<Difference> {
        let mut touched = HashSet::default();
        for &patched in self.map_patches.keys().chain(self.list_patches.keys()) {
            let mut next = Some(patched);
            while let Some(id) = next.filter(|&id| touched.insert(id)) {
                next = self.node(id).home.as_ref().map(|(parent, _)| *parent);
            }
        }
        let mut differ = Differ { old: initial, new: self, touched, found: Vec::new() };
        let root = Slot::Node(self.root());
        differ.compare(&Key::default(), &root, &root);
        differ.found
    }
}

struct Differ<'a> {
    old: &'a Store,
    new: &'a Store,
    /// Patched nodes and their ancestors. Any other node is the same on both sides.
    touched: HashSet<NodeId>,
    found: Vec<Difference>,
}

impl Differ<'_> {
    fn untouched(&self, old: &Slot, new: &Slot) -> bool {
        old.same_as(new) && !matches!(old, Slot::Node(id) if self.touched.contains(id))
    }

    fn compare(&mut self, path: &Key, old: &Slot, new: &Slot) {
        let (Slot::Node(old_id), Slot::Node(new_id)) = (old, new) else {
            return self.record(path, Some(old), Some(new));
        };
        match (self.old.container(*old_id), self.new.container(*new_id)) {
            (Container::Map(old), Container::Map(new)) => {
                let mut keys: Vec<_> = old.iter().chain(new.iter()).map(|(key, _)| key).collect();
                keys.sort();
                keys.dedup();
                for key in keys {
                    self.step(path, Place::Key(key.clone()), old.get(key), new.get(key));
                }
            }
            (Container::List(old), Container::List(new)) => {
                self.compare_lists(path, &Vec::from_iter(old.iter()), &Vec::from_iter(new.iter()));
            }
            _ => self.record(path, Some(old), Some(new)),
        }
    }

    /// Pairs off the items at both ends, so that one insertion or removal shows as just that.
    fn compare_lists(&mut self, path: &Key, old: &[&Slot], new: &[&Slot]) {
        let paired = |(old, new): &(&&Slot, &&Slot)| {
            old.same_as(new) || self.old.to_value(old) == self.new.to_value(new)
        };
        let head = old.iter().zip(new).take_while(paired).count();
        let tail =
            old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(paired).count();
        let (old_end, new_end) = (old.len() - tail, new.len() - tail);
        let shared = old_end.min(new_end);
        for index in 0..shared {
            self.step(path, Place::Index(index), Some(old[index]), Some(new[index]));
        }
        for index in (shared..old_end).rev() {
            self.step(path, Place::Index(index), Some(old[index]), None);
        }
        for (index, item) in new.iter().enumerate().skip(shared) {
            let was = (index >= new_end).then(|| old[index - new_end + old_end]);
            self.step(path, Place::Index(index), was, Some(item));
        }
    }

    fn step(&mut self, path: &Key, place: Place, old: Option<&Slot>, new: Option<&Slot>) {
        if old.zip(new).is_some_and(|(old, new)| self.untouched(old, new)) {
            return;
        }
        let mut path = path.clone();
        place.push_onto(&mut path);
        match old.zip(new) {
            Some((old, new)) => self.compare(&path, old, new),
            None => self.record(&path, old, new),
        }
    }

    fn record(&mut self, path: &Key, old: Option<&Slot>, new: Option<&Slot>) {
        self.found.push(Difference {
            op: match (old, new) {
                (None, _) => DifferenceKind::Add,
                (_, None) => DifferenceKind::Remove,
                _ => DifferenceKind::Replace,
            },
            path: path.to_string(),
            before: old.map_or(Value::Null, |slot| self.old.to_value(slot)),
            after: new.map_or(Value::Null, |slot| self.new.to_value(slot)),
        });
    }
}
