//! The pieces that a state is made of.

use std::borrow::Cow;
use std::sync::Arc;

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
    /// Sorted by key.
    Map(Vec<(Key, Slot)>),
    List(Vec<Slot>),
}

impl Body {
    #[inline]
    pub(crate) fn entry(&self, key: &str) -> Option<&Slot> {
        if let Self::Map(entries) = self { find(entries, key) } else { None }
    }
}

#[inline]
pub(super) fn find<'a>(entries: &'a [(Key, Slot)], key: &str) -> Option<&'a Slot> {
    // In a record, comparing lengths rules out most keys faster than ordering them would.
    if entries.len() <= 16 {
        return entries.iter().find(|(own, _)| own == key).map(|(_, slot)| slot);
    }
    let index = entries.binary_search_by(|(own, _)| own.as_str().cmp(key)).ok()?;
    Some(&entries[index].1)
}
