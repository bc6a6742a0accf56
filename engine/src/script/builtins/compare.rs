//! Equality and order. Unlike types are an error: silently false, a rule with a typo would never fire.

use std::cmp::Ordering;

use rhai::Dynamic;

use crate::script::fuel::{charge, charge_bytes};
use crate::script::sandbox::Sandbox;
use crate::script::stop::{Outcome, Stop, fault_with};
use crate::script::value::{View, kind, view};

impl Sandbox {
    /// `a == b`.
    #[inline]
    pub(in crate::script) fn equal(&self, a: &Dynamic, b: &Dynamic) -> Outcome<bool> {
        match self.same(a, b)? {
            Some(same) => Ok(same),
            None if a.is_unit() || b.is_unit() => Ok(false),
            None => Err(unlike(a, b)),
        }
    }

    /// Whether two values are equal, or None if their types are unlike.
    pub(super) fn same(&self, a: &Dynamic, b: &Dynamic) -> Outcome<Option<bool>> {
        Ok(Some(match (view(a), view(b)) {
            (View::Text(a), View::Text(b)) => {
                a.len() == b.len() && charge_bytes(a.len()).map(|()| a == b)?
            }
            (View::Bool(a), View::Bool(b)) => a == b,
            (View::Unit, View::Unit) => true,
            (View::LiveMap(a), View::LiveMap(b)) | (View::LiveList(a), View::LiveList(b))
                if a == b =>
            {
                true
            }
            (View::List(_) | View::LiveList(_), View::List(_) | View::LiveList(_)) => {
                self.len(a)? == self.len(b)? && self.all_same(&self.items(a)?, &self.items(b)?)?
            }
            (View::Map(_) | View::LiveMap(_), View::Map(_) | View::LiveMap(_)) => {
                self.len(a)? == self.len(b)?
                    && self.all_same(&self.keys(a)?, &self.keys(b)?)?
                    && self.all_same(&self.items(a)?, &self.items(b)?)?
            }
            (a, b) => return Ok(order_numbers(&a, &b).map(Ordering::is_eq)),
        }))
    }

    fn all_same(&self, a: &[Dynamic], b: &[Dynamic]) -> Outcome<bool> {
        for (a, b) in a.iter().zip(b) {
            if self.same(a, b)? != Some(true) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Where `wanted` first is in a list. A list with nothing of its type is an error.
    pub(super) fn position(&self, list: &Dynamic, wanted: &Dynamic) -> Outcome<Option<usize>> {
        let search = |items: &[Dynamic]| {
            let (mut comparable, mut other) = (wanted.is_unit(), None);
            for (index, item) in items.iter().enumerate() {
                charge(1)?;
                match self.same(item, wanted)? {
                    Some(true) => return Ok(Some(index)),
                    Some(false) => comparable = true,
                    None if item.is_unit() => {}
                    None => other = Some(item),
                }
            }
            other.filter(|_| !comparable).map_or(Ok(None), |item| Err(unlike(wanted, item)))
        };
        match view(list) {
            View::List(items) => search(&items),
            _ => search(&self.list_items(list)?),
        }
    }
}

/// The order of two numbers or two strings.
#[inline]
pub(super) fn order(a: &Dynamic, b: &Dynamic) -> Outcome<Ordering> {
    match (view(a), view(b)) {
        (View::Text(a), View::Text(b)) => charge_bytes(a.len().min(b.len())).map(|()| a.cmp(&b)),
        (left, right) => order_numbers(&left, &right).ok_or_else(|| unlike(a, b)),
    }
}

/// Exact, where Rhai compares floats within an epsilon.
pub(super) fn order_numbers(a: &View<'_>, b: &View<'_>) -> Option<Ordering> {
    let mixed = |int: i64, float: f64| match (int as f64).partial_cmp(&float)? {
        Ordering::Equal => Some(i128::from(int).cmp(&(float as i128))),
        unequal => Some(unequal),
    };
    match (a, b) {
        (View::Int(a), View::Int(b)) => Some(a.cmp(b)),
        (View::Float(a), View::Float(b)) => a.partial_cmp(b),
        (&View::Int(a), &View::Float(b)) => mixed(a, b),
        (&View::Float(a), &View::Int(b)) => mixed(b, a).map(Ordering::reverse),
        _ => None,
    }
}

#[cold]
pub(super) fn unlike(a: &Dynamic, b: &Dynamic) -> Box<Stop> {
    unlike_kinds(kind(a), kind(b))
}

pub(super) fn unlike_kinds(a: &str, b: &str) -> Box<Stop> {
    let help = match (a, b) {
        ("()", _) | (_, "()") => {
            "`()` is an absent argument, a missing key or null; test for it first"
        }
        _ if a == b => "only numbers and strings have an order",
        _ => "convert one side, with `parse_int`, `parse_float` or `to_string`",
    };
    fault_with(format!("cannot compare {a} with {b}"), help)
}
