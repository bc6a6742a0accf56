//! Equality and order. Unlike types are an error: silently false, a rule with a typo would never fire.

use std::cmp::Ordering;

use super::context::Host;
use super::reading::Snapshot;
use crate::bytes;
use crate::script::fuel::cost;
use crate::script::stop::{Result, Stop, fault_with};
use crate::script::value::Value;

#[derive(Clone, Copy)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl<'a> Host<'a> {
    #[inline]
    pub(crate) fn compare(
        &self,
        comparison: Comparison,
        a: &Value<'a>,
        b: &Value<'a>,
    ) -> Result<bool> {
        let holds = match comparison {
            Comparison::Equal => return self.equal(a, b),
            Comparison::Unequal => return self.equal(a, b).map(|equal| !equal),
            Comparison::Less => Ordering::is_lt,
            Comparison::AtMost => Ordering::is_le,
            Comparison::Greater => Ordering::is_gt,
            Comparison::AtLeast => Ordering::is_ge,
        };
        self.order(a, b).map(holds)
    }

    /// `a == b`.
    #[inline]
    pub(crate) fn equal(&self, a: &Value<'a>, b: &Value<'a>) -> Result<bool> {
        match self.same(a, b)? {
            Some(same) => Ok(same),
            None if a.is_unit() || b.is_unit() => Ok(false),
            None => Err(unlike(a, b)),
        }
    }

    /// Whether two values are equal, or None if their types are unlike.
    #[inline(always)]
    fn same(&self, a: &Value<'a>, b: &Value<'a>) -> Result<Option<bool>> {
        match (a, b) {
            (Value::Text(a), Value::Text(b)) => {
                let (a, b) = (&**a, &**b);
                Ok(Some(
                    a.len() == b.len()
                        && self.charge(cost::bytes(a.len())).map(|()| bytes::same(a, b))?,
                ))
            }
            _ => self.same_otherwise(a, b),
        }
    }

    fn same_otherwise(&self, a: &Value<'a>, b: &Value<'a>) -> Result<Option<bool>> {
        Ok(Some(match (a, b) {
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Unit, Value::Unit) => true,
            (Value::LiveMap(a), Value::LiveMap(b)) | (Value::LiveList(a), Value::LiveList(b))
                if a == b =>
            {
                true
            }
            _ if a.is_list() && b.is_list() => {
                self.len(a)? == self.len(b)? && self.all_same(a, b)?
            }
            _ if a.is_map() && b.is_map() => {
                self.len(a)? == self.len(b)?
                    && self.keys(a)? == self.keys(b)?
                    && self.all_same(a, b)?
            }
            _ => return Ok(order_numbers(a, b).map(Ordering::is_eq)),
        }))
    }

    fn all_same(&self, a: &Value<'a>, b: &Value<'a>) -> Result<bool> {
        let (a, b) = (self.snapshot(a)?, self.snapshot(b)?);
        for (a, b) in a.iter(self).zip(b.iter(self)) {
            if self.same(&a, &b)? != Some(true) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Where `wanted` first is in a list. A list with nothing of its type is an error.
    pub(crate) fn position(&self, list: &Value<'a>, wanted: &Value<'a>) -> Result<Option<usize>> {
        let items = match list {
            Value::List(items) => Snapshot::Copied(items.clone()),
            _ => self.list_len(list).and_then(|_| self.snapshot(list))?,
        };
        let (mut comparable, mut other) = (wanted.is_unit(), None);
        for (index, item) in items.iter(self).enumerate() {
            self.charge(cost::visited(1))?;
            match self.same(&item, wanted)? {
                Some(true) => return Ok(Some(index)),
                Some(false) => comparable = true,
                None if item.is_unit() => {}
                None => other = Some(item.kind()),
            }
        }
        other.filter(|_| !comparable).map_or(Ok(None), |it| Err(unlike_kinds(wanted.kind(), it)))
    }

    /// The order of two numbers or two strings.
    #[inline]
    pub(crate) fn order(&self, a: &Value<'a>, b: &Value<'a>) -> Result<Ordering> {
        match (a, b) {
            (Value::Text(a), Value::Text(b)) => {
                self.charge(cost::bytes(a.len().min(b.len()))).map(|()| a.cmp(b))
            }
            _ => order_numbers(a, b).ok_or_else(|| unlike(a, b)),
        }
    }
}

/// Exact, where Rhai compares floats within an epsilon.
#[inline]
pub(crate) fn order_numbers(a: &Value<'_>, b: &Value<'_>) -> Option<Ordering> {
    let mixed = |int: i64, float: f64| match (int as f64).partial_cmp(&float)? {
        Ordering::Equal => Some(i128::from(int).cmp(&(float as i128))),
        unequal => Some(unequal),
    };
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (&Value::Int(a), &Value::Float(b)) => mixed(a, b),
        (&Value::Float(a), &Value::Int(b)) => mixed(b, a).map(Ordering::reverse),
        _ => None,
    }
}

#[cold]
pub(crate) fn unlike(a: &Value<'_>, b: &Value<'_>) -> Box<Stop> {
    unlike_kinds(a.kind(), b.kind())
}

pub(crate) fn unlike_kinds(a: &str, b: &str) -> Box<Stop> {
    let help = match (a, b) {
        ("()", _) | (_, "()") => {
            "`()` is an absent argument, a missing key or null; test for it first"
        }
        _ if a == b => "only numbers and strings have an order",
        _ => "convert one side, with `parse_int`, `parse_float` or `to_string`",
    };
    fault_with(format!("cannot compare {a} with {b}"), help)
}
