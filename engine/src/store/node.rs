//! The pieces that a state is made of.

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) type Key = compact_str::CompactString;

/// Names a map or a list for as long as its store lives, wherever it moves and even once removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(u32);

impl NodeId {
    pub(super) fn new(index: usize) -> Self {
        Self(u32::try_from(index).expect("the size limits keep node counts far below 2^32"))
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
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
                crate::json::whole(*float) == Some(*int)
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
pub(super) enum Body {
    /// Sorted by key.
    Map(Vec<(Key, Slot)>),
    List(Vec<Slot>),
}
