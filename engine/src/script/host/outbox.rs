//! The effects of the call in progress, as the values that rules will be given.

use std::ops::Range;

use smallvec::SmallVec;

use crate::script::value::{Text, Value};

#[derive(Default)]
pub(crate) struct Outbox<'a> {
    pub effects: SmallVec<[Emitted<'a>; 2]>,
    /// Each distinct content, however many recipients it went to, and where it is logged.
    pub contents: SmallVec<[(Value<'a>, Range<usize>); 1]>,
    /// How many of the last effects are links that stand in a text, and were not fetched.
    pub links: usize,
    /// Those links that are only quoted in a warning.
    pub warned_of: Vec<String>,
}

pub(crate) enum Emitted<'a> {
    Egress { to: Text<'a>, content: usize },
    Other { kind: Text<'a>, data: Value<'a> },
}
