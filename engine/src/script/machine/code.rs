//! Compiled code. It holds no name that is still to be looked up, and threads share it.

use crate::script::host::{Comparison, Operator};
use crate::script::stop::At;
use crate::script::value::{Items, Map, Text, Value};

pub(crate) struct Function {
    pub name: Box<str>,
    /// A closure's captures come first among them.
    pub params: usize,
    /// If so, `this` has the slot after the parameters.
    pub uses_this: bool,
    /// The one type whose method it is, as in `fn int.double()`.
    pub this_type: Option<Box<str>>,
    pub body: Expr,
}

/// A place in its script's table of the functions that it names.
pub(crate) type LinkId = usize;

/// Statements are expressions too, most of them with the value `()`.
pub(crate) enum Expr {
    Constant(Constant),
    Variable(Variable),
    /// `a.b.c`, which is most of what scripts do.
    Path(Box<Path>),
    Chain(Box<Chain>),
    Call(Box<Call>),
    /// A closure and the variables that it captures, or a function that is named as a value.
    Closure(LinkId, Box<[Expr]>),
    List(Box<Literal<Expr>>),
    Map(Box<MapLiteral>),
    Interpolated(Box<Literal<Located>>),
    Operate(Box<Binary<Operator>>),
    Compare(Box<Binary<Comparison>>),
    Not(Box<Located>),
    And(Box<[Located]>),
    Or(Box<[Located]>),
    Coalesce(Box<[Expr]>),
    /// Its variables end with it.
    Block(Box<[Expr]>),
    Let(Box<Expr>),
    Const(Box<Expr>),
    Assign(Box<Assignment>),
    If(Box<If>),
    Switch(Box<Switch>),
    Loop(Box<Loop>),
    For(Box<For>),
    Break(Box<Expr>),
    Continue,
    Return(Box<Expr>),
    Throw(Box<Located>),
    /// What loads, but can only be a fault with this message.
    Fault(Box<(String, At)>),
}

/// An expression, and where to point if its value will not do.
pub(crate) struct Located {
    pub expr: Expr,
    pub at: At,
}

pub(crate) enum Constant {
    Unit,
    Bool(bool),
    Int(i64),
    Float(f64),
    Char(char),
    Text(Box<str>),
    List(Box<[Constant]>),
    /// In key order.
    Map(Box<[(Box<str>, Constant)]>),
    Range(i64, i64),
    ClosedRange(i64, i64),
}

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    /// Counted from the function's first parameter.
    pub slot: usize,
    pub at: At,
}

pub(crate) struct Field {
    pub name: Box<str>,
    pub at: At,
}

pub(crate) struct Path {
    pub root: Variable,
    pub fields: Box<[Field]>,
}

/// `a.b[c].d(e)`.
pub(crate) struct Chain {
    pub root: Root,
    pub steps: Box<[Step]>,
    /// Whether a method in it is a built-in that changes its receiver.
    pub changes: bool,
}

pub(crate) enum Root {
    /// Methods and assignments change it in place.
    Place(Path),
    Value(Expr),
}

pub(crate) struct Step {
    /// `?.` or `?[`: `()` here is the value of the whole chain.
    pub is_optional: bool,
    pub access: Access,
}

pub(crate) enum Access {
    Field(Field),
    /// The key, and the place of its bracket.
    Index(Located, At),
    Method(Call),
}

pub(crate) struct Call {
    pub name: Box<str>,
    pub link: LinkId,
    /// In `f(a, b)`, a variable `a` is read after `b`, and a built-in may change it in place.
    pub first: Option<Variable>,
    pub args: Box<[Expr]>,
    pub at: At,
}

pub(crate) struct Literal<T> {
    pub parts: Box<[T]>,
    /// One that a chain starts from is paid for by what the chain does with it.
    pub is_charged: bool,
    pub at: At,
}

pub(crate) struct MapLiteral {
    /// In key order.
    pub keys: Box<[Box<str>]>,
    /// As they are written, each with its key's place among the keys.
    pub values: Literal<(usize, Expr)>,
}

pub(crate) struct Binary<T> {
    pub operator: T,
    pub left: Expr,
    pub right: Expr,
    pub at: At,
}

pub(crate) struct Assignment {
    pub target: Chain,
    /// The `+` of `+=`.
    pub operator: Option<Operator>,
    pub value: Located,
    /// Whether the value is one that exists already, and so is not paid for yet.
    pub is_copy: bool,
    pub at: At,
}

pub(crate) struct If {
    pub condition: Located,
    pub then: Expr,
    pub otherwise: Expr,
}

pub(crate) struct Switch {
    pub subject: Expr,
    /// Each pattern with its arm, in the order in which they are tried.
    pub cases: Box<[(Pattern, usize)]>,
    /// Each arm's guard and body.
    pub arms: Box<[(Located, Expr)]>,
    pub default: Option<usize>,
}

pub(crate) enum Pattern {
    Equal(Constant),
    Within(std::ops::Range<i64>),
    WithinClosed(std::ops::RangeInclusive<i64>),
}

/// `loop`, `while` or `do`.
pub(crate) struct Loop {
    pub body: Expr,
    pub condition: Option<Located>,
    pub kind: LoopKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LoopKind {
    While,
    DoWhile,
    DoUntil,
}

/// Its variables take the next slots: the counter if there is one, and then the item.
pub(crate) struct For {
    pub source: Located,
    pub has_counter: bool,
    pub body: Expr,
}

impl Constant {
    #[inline]
    pub(super) fn value(&self) -> Value<'_> {
        match *self {
            Self::Unit => Value::Unit,
            Self::Bool(flag) => flag.into(),
            Self::Int(int) => int.into(),
            Self::Text(ref text) => Text::Borrowed(text).into(),
            _ => self.rarer_value(),
        }
    }

    fn rarer_value(&self) -> Value<'_> {
        match *self {
            Self::Float(float) => float.into(),
            Self::Char(character) => Text::of_char(character).into(),
            Self::List(ref items) => Items::from_iter(items.iter().map(Self::value)).into(),
            Self::Map(ref entries) => {
                let entries = entries.iter().map(|(key, it)| (Text::Borrowed(key), it.value()));
                Map::of_sorted(entries.collect()).into()
            }
            Self::Range(from, to) => Value::Range(from, to),
            Self::ClosedRange(from, to) => Value::ClosedRange(from, to),
            _ => self.value(),
        }
    }

    /// Equality as `switch` has it: of the very same type, and never with anything live.
    fn is(&self, value: &Value<'_>) -> bool {
        match (self, value) {
            (Self::Unit, Value::Unit) => true,
            (Self::Bool(a), Value::Bool(b)) => a == b,
            (Self::Int(a), Value::Int(b)) => a == b,
            (Self::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Char(a), Value::Text(b)) => b.is_char() && b.starts_with(*a),
            (Self::Text(a), Value::Text(b)) => !b.is_char() && **a == **b,
            (Self::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.is(b))
            }
            (Self::Map(a), Value::Map(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b.iter()).all(|(a, b)| *a.0 == **b.0 && a.1.is(b.1))
            }
            (Self::Range(a, b), Value::Range(c, d))
            | (Self::ClosedRange(a, b), Value::ClosedRange(c, d)) => (a, b) == (c, d),
            _ => false,
        }
    }
}

impl Pattern {
    pub(super) fn fits(&self, value: &Value<'_>) -> bool {
        match (self, value) {
            (Self::Equal(constant), _) => constant.is(value),
            (Self::Within(range), Value::Int(int)) => range.contains(int),
            (Self::WithinClosed(range), Value::Int(int)) => range.contains(int),
            (Self::Within(range), Value::Float(float)) => {
                (range.start as f64..range.end as f64).contains(float)
            }
            (Self::WithinClosed(range), Value::Float(float)) => {
                (*range.start() as f64..=*range.end() as f64).contains(float)
            }
            _ => false,
        }
    }
}
