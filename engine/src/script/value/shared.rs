//! Lists and maps are values, but two of them share their contents until one is changed.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use crate::limits::NESTING;
use crate::script::stop::{Result, limit};

#[derive(Clone)]
pub(crate) struct Shared<T>(Rc<Weighed<T>>);

#[derive(Clone)]
struct Weighed<T> {
    contents: T,
    /// Kept, since `a = [a, a]` in a loop doubles what there is to walk at each turn.
    weight: Cell<Option<Weight>>,
}

/// The size of a value, as if none of it were shared.
#[derive(Clone, Copy)]
pub(crate) struct Weight {
    /// How many values it holds. A list or a map counts for some itself.
    pub values: u32,
    pub levels: u16,
    /// Whether it is all data, with nothing live in it.
    pub is_plain: bool,
}

impl<T: Clone> Shared<T> {
    #[inline]
    pub(crate) fn new(contents: T) -> Self {
        Self(Rc::new(Weighed { contents, weight: Cell::new(None) }))
    }

    pub(crate) fn is_unique(&self) -> bool {
        Rc::strong_count(&self.0) == 1
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// The contents, after a copy unless they are this value's alone.
    #[inline]
    pub(crate) fn to_mut(&mut self) -> &mut T {
        let own = Rc::make_mut(&mut self.0);
        own.weight.set(None);
        &mut own.contents
    }

    #[inline(never)]
    pub(super) fn weight(&self, weigh: impl FnOnce(&T) -> Weight) -> Weight {
        let weight = self.0.weight.get().unwrap_or_else(|| weigh(self));
        self.0.weight.set(Some(weight));
        weight
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.contents
    }
}

impl Weight {
    pub(super) const SCALAR: Self = Self { values: 1, levels: 0, is_plain: true };

    /// The weight of a container that counts for `own` values, and holds `parts`.
    pub(super) fn of(own: u32, parts: impl Iterator<Item = Self>) -> Self {
        parts.fold(Self { values: own, levels: 1, is_plain: true }, |whole, part| Self {
            values: whole.values.saturating_add(part.values),
            levels: whole.levels.max(part.levels.saturating_add(1)),
            is_plain: whole.is_plain && part.is_plain,
        })
    }

    /// How many values it holds, if it may sit inside `depth` containers.
    #[inline]
    pub(crate) fn within(self, depth: usize) -> Result<usize> {
        match self.levels {
            0 => Ok(self.values as usize),
            levels => deeper(depth + usize::from(levels) - 1).map(|_| self.values as usize),
        }
    }
}

/// The level below `depth`, if values may nest so far.
#[inline]
pub(crate) fn deeper(depth: usize) -> Result<usize> {
    if depth >= NESTING {
        return Err(limit(format_args!("a value nests past the limit of {NESTING} levels")));
    }
    Ok(depth + 1)
}
