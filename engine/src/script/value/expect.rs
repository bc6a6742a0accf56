//! Taking a value as the type that is wanted, or saying what it is instead.

use super::{Text, Value};
use crate::script::stop::{Result, Stop, fault, fault_with};

pub(crate) const ABSENT_HELP: &str =
    "`()` is an absent argument, a missing key or null; supply a value with `??`";

impl<'a> Value<'a> {
    #[inline]
    pub(crate) fn text(&self) -> Result<&Text<'a>> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(expected("a string", self)),
        }
    }

    #[inline]
    pub(crate) fn int(&self) -> Result<i64> {
        match *self {
            Self::Int(int) => Ok(int),
            _ => Err(expected("an integer", self)),
        }
    }

    pub(crate) fn number(&self) -> Result<f64> {
        match *self {
            Self::Int(int) => Ok(int as f64),
            Self::Float(float) => Ok(float),
            _ => Err(expected("a number", self)),
        }
    }

    /// For a condition, an index or a callee, where `??` is no likelier a remedy than any other.
    #[cold]
    pub(crate) fn is_not(&self, wanted: &str) -> Box<Stop> {
        let found = match self {
            Self::Bool(_) => "true or false",
            Self::Text(Text::Char(_)) => "a character",
            other => other.kind(),
        };
        fault(format!("expected {wanted} here, but found {found}"))
    }
}

#[cold]
pub(crate) fn expected(wanted: &str, found: &Value<'_>) -> Box<Stop> {
    let message = format!("expected {wanted} here, but found {}", found.kind());
    if found.is_unit() { fault_with(message, ABSENT_HELP) } else { fault(message) }
}

pub(crate) fn finite(float: f64) -> Result<f64> {
    if float.is_finite() { Ok(float) } else { Err(fault("the result is not a finite number")) }
}
