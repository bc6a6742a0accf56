//! A script's values. They last for one call, and so may borrow from the world and the trace.

mod expect;
mod leaves;
mod map;
mod shared;
mod text;

use std::cell::RefCell;
use std::rc::Rc;

use smallvec::SmallVec;

pub(super) use expect::{ABSENT_HELP, expected, finite};
pub(crate) use leaves::Leaves;
pub(super) use shared::{Shared, Weight, deeper};
pub(crate) use text::Text;

use crate::store::NodeId;

pub(crate) type Items<'a> = SmallVec<[Value<'a>; 4]>;
pub(crate) type Map<'a> = map::SortedMap<'a, Value<'a>>;

#[derive(Clone, Default)]
pub(crate) enum Value<'a> {
    #[default]
    Unit,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Text<'a>),
    List(Shared<Items<'a>>),
    Map(Shared<Map<'a>>),
    LiveList(Handle),
    LiveMap(Handle),
    /// `from..to`.
    Range(i64, i64),
    /// `from..=to`.
    ClosedRange(i64, i64),
    Closure(Rc<Closure<'a>>),
    /// The parameter of `on_end` and `completion`.
    Run,
}

/// Which of a host's stores a handle points into.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    State,
    Initial,
    Record,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Handle {
    pub side: Side,
    pub node: NodeId,
}

/// A function's place in a program.
#[derive(Clone, Copy)]
pub(crate) struct FunctionId {
    pub script: usize,
    pub index: usize,
}

/// A closure, or a function that was named as a value.
pub(crate) struct Closure<'a> {
    pub function: FunctionId,
    pub captures: SmallVec<[Rc<Binding<'a>>; 4]>,
}

/// A variable that closures share, or a constant.
pub(crate) struct Binding<'a> {
    pub value: RefCell<Value<'a>>,
    /// A constant as it was declared. Nothing in this can change, though a map can gain entries.
    pub frozen: Option<Value<'a>>,
}

impl<'a> Value<'a> {
    pub(crate) fn is_unit(&self) -> bool {
        matches!(self, Self::Unit)
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Self::Unit | Self::Bool(_) | Self::Int(_) | Self::Float(_) | Self::Text(_))
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::LiveList(_))
    }

    pub(super) fn is_map(&self) -> bool {
        matches!(self, Self::Map(_) | Self::LiveMap(_))
    }

    pub(super) fn take(&mut self) -> Self {
        std::mem::take(self)
    }

    /// Whether the two are the same handle, or scalars that the state would keep alike.
    pub(super) fn is_identical(&self, other: &Value<'_>) -> bool {
        match (self, other) {
            (Self::Unit, Value::Unit) => true,
            (Self::Bool(a), Value::Bool(b)) => a == b,
            (Self::Int(a), Value::Int(b)) => a == b,
            (Self::Float(a), Value::Float(b)) => a == b,
            (Self::Text(a), Value::Text(b)) => **a == **b,
            (Self::LiveList(a), Value::LiveList(b)) | (Self::LiveMap(a), Value::LiveMap(b)) => {
                a == b
            }
            _ => false,
        }
    }

    /// A map of fields, given in key order.
    pub(crate) fn record<const N: usize>(fields: [(&'a str, Self); N]) -> Self {
        Map::of_sorted(fields.into_iter().map(|(key, value)| (key.into(), value)).collect()).into()
    }

    pub(crate) fn from_json(value: serde_json::Value) -> Self {
        match value {
            serde_json::Value::Null => Self::Unit,
            serde_json::Value::Bool(flag) => flag.into(),
            serde_json::Value::Number(number) => {
                number.as_i64().map_or(number.as_f64().into(), Into::into)
            }
            serde_json::Value::String(text) => text.into(),
            serde_json::Value::Array(items) => {
                Items::from_iter(items.into_iter().map(Self::from_json)).into()
            }
            serde_json::Value::Object(entries) => {
                let entries =
                    entries.into_iter().map(|(key, it)| (key.into(), Self::from_json(it)));
                Map::from_iter(entries).into()
            }
        }
    }

    /// The same plain data, borrowing nothing.
    pub(crate) fn to_owned<'b>(&self) -> Value<'b> {
        match *self {
            Self::Bool(flag) => flag.into(),
            Self::Int(int) => int.into(),
            Self::Float(float) => float.into(),
            Self::Text(ref text) => Text::copy_of(text).into(),
            Self::List(ref list) => Items::from_iter(list.iter().map(Self::to_owned)).into(),
            Self::Map(ref map) => {
                let entries = map.iter().map(|(key, it)| (Text::copy_of(key), it.to_owned()));
                Map::of_sorted(entries.collect()).into()
            }
            _ => Value::Unit,
        }
    }

    /// What `type_of` gives.
    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Unit => "()",
            Self::Bool(_) => "bool",
            Self::Int(_) => "i64",
            Self::Float(_) => "f64",
            Self::Text(Text::Char(_)) => "char",
            Self::Text(_) => "string",
            Self::List(_) | Self::LiveList(_) => "array",
            Self::Map(_) | Self::LiveMap(_) => "map",
            Self::Range(..) => "range",
            Self::ClosedRange(..) => "range=",
            Self::Closure(_) => "Fn",
            Self::Run => "run",
        }
    }

    /// What it is, for messages: `a string`.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Unit => "()",
            Self::Bool(_) => "a boolean",
            Self::Int(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Text(_) => "a string",
            Self::List(_) | Self::LiveList(_) => "a list",
            Self::Map(_) | Self::LiveMap(_) => "a map",
            Self::Range(..) | Self::ClosedRange(..) => "a range",
            Self::Closure(_) => "a closure",
            Self::Run => "the run",
        }
    }

    #[inline]
    pub(super) fn weight(&self) -> Weight {
        match self {
            Self::List(list) => list.weight(|list| Weight::of(1, list.iter().map(Self::weight))),
            Self::Map(map) => map.weight(|map| Weight::of(8, map.values().map(Self::weight))),
            _ => Weight { is_plain: self.is_scalar(), ..Weight::SCALAR },
        }
    }
}

macro_rules! from {
    ($($source:ty => |$it:ident| $value:expr,)+) => {$(
        impl<'a> From<$source> for Value<'a> {
            #[inline]
            fn from($it: $source) -> Self {
                $value
            }
        }
    )+};
}

from! {
    () => |_unit| Self::Unit,
    bool => |flag| Self::Bool(flag),
    i64 => |int| Self::Int(int),
    usize => |count| Self::Int(count as i64),
    f64 => |float| Self::Float(float),
    Text<'a> => |text| Self::Text(text),
    &'a str => |text| Self::Text(text.into()),
    String => |text| Self::Text(text.into()),
    Items<'a> => |items| Self::List(Shared::new(items)),
    Map<'a> => |map| Self::Map(Shared::new(map)),
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unit, Into::into)
    }
}
