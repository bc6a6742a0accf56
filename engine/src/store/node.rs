//! The pieces that a state is made of.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use crate::bytes::same;

pub(crate) type Key = compact_str::CompactString;

/// Names a map or a list for as long as its store lives, wherever it moves and even once removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

impl NodeId {
    pub(super) fn of_map(index: usize) -> Self {
        Self(u32::try_from(index << 1).expect("the size limits keep node counts far below 2^31"))
    }

    pub(super) fn of_list(index: usize) -> Self {
        Self(Self::of_map(index).0 | 1)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize >> 1
    }

    /// Kept in the id, so that a handle to a node can be made without a look at it.
    pub(crate) fn is_list(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A value in a container. Equality is identity: `25` is not `25.0`, and nodes compare by id.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Slot {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
    Node(NodeId),
}

impl Slot {
    /// Whether the two are the same node, or scalars with the same canonical form.
    pub(super) fn same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(int), Self::Float(float)) | (Self::Float(float), Self::Int(int)) => {
                crate::json::as_integer(*float) == Some(*int)
            }
            _ => self == other,
        }
    }
}

/// Where in a container a value is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Key(Key),
    Index(usize),
}

impl Place {
    /// Appends this step to a JSON pointer.
    pub(super) fn push_onto(&self, pointer: &mut Key) {
        pointer.push('/');
        match self {
            Self::Key(key) if key.bytes().any(|byte| matches!(byte, b'~' | b'/')) => {
                pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
            }
            Self::Key(key) => pointer.push_str(key),
            Self::Index(index) => pointer.push_str(itoa::Buffer::new().format(*index)),
        }
    }
}

/// The steps of a JSON pointer, or None if it does not start with a slash.
pub(crate) fn split_pointer(pointer: &str) -> Option<impl Iterator<Item = Cow<'_, str>>> {
    Some(pointer.strip_prefix('/')?.split('/').map(|step| {
        if step.contains('~') {
            step.replace("~1", "/").replace("~0", "~").into()
        } else {
            step.into()
        }
    }))
}

#[derive(Clone)]
pub(super) struct Node {
    /// The container that the node was put in, and where. An index may since have shifted.
    pub home: Option<(NodeId, Place)>,
    pub body: Body,
}

#[derive(Clone)]
pub(crate) enum Body {
    Map(Entries),
    List(Vec<Slot>),
}

impl Body {
    #[inline]
    pub(crate) fn entry(&self, key: &str) -> Option<&Slot> {
        if let Self::Map(entries) = self { entries.find(key) } else { None }
    }
}

/// A map's entries, sorted by key.
#[derive(Clone)]
pub(crate) struct Entries {
    all: Vec<(Key, Slot)>,
    /// For a record, a hash table of places in `all`, so that a field is mostly found at one look.
    places: [u8; BUCKETS],
}

const BUCKETS: usize = 32;

/// The most entries of a record. The table must keep an empty bucket, at which a search ends.
const RECORD: usize = 24;

/// The buckets in which to look for a key, in order.
#[inline]
fn buckets(key: &str) -> impl Iterator<Item = usize> + use<> {
    let byte = |byte: Option<&u8>| byte.map_or(0, |&it| usize::from(it));
    let hash = key.len() + 3 * byte(key.as_bytes().first()) + 5 * byte(key.as_bytes().last());
    (hash..).map(|bucket| bucket % BUCKETS)
}

impl Entries {
    pub(super) fn new(all: Vec<(Key, Slot)>) -> Self {
        let mut places = [u8::MAX; BUCKETS];
        for ((key, _), place) in all.iter().filter(|_| all.len() <= RECORD).zip(0..) {
            let free = buckets(key).find(|&bucket| places[bucket] == u8::MAX);
            places[free.expect("the buckets never end")] = place;
        }
        Self { all, places }
    }

    #[inline(always)]
    pub(super) fn find(&self, key: &str) -> Option<&Slot> {
        if self.all.len() > RECORD {
            return self.search(key);
        }
        for bucket in buckets(key) {
            let (own, slot) = self.all.get(usize::from(self.places[bucket]))?;
            if same(own, key) {
                return Some(slot);
            }
        }
        None
    }

    #[inline(never)]
    fn search(&self, key: &str) -> Option<&Slot> {
        let index = self.all.binary_search_by(|(own, _)| own.as_str().cmp(key)).ok()?;
        Some(&self.all[index].1)
    }
}

impl Deref for Entries {
    type Target = [(Key, Slot)];

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}
