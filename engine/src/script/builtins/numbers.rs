//! Built-ins for numbers. Each takes integers and floats alike, and gives the same on any machine.

use super::table::{Builtin, reads};
use crate::json::as_integer;
use crate::script::stop::{Result, Stop, fault};
use crate::script::value::{Value, finite};

/// More digits than a float holds.
const MOST_DIGITS: i64 = 15;

pub(super) const ALL: &[Builtin] = &[
    reads("abs", 1, |_, args| match args[0] {
        Value::Int(int) => int.checked_abs().map(Into::into).ok_or_else(too_large),
        _ => Ok(args[0].number()?.abs().into()),
    }),
    reads("min", 2, |host, args| {
        Ok(args[usize::from(host.order(&args[0], &args[1])?.is_gt())].clone())
    }),
    reads("max", 2, |host, args| {
        Ok(args[usize::from(host.order(&args[0], &args[1])?.is_lt())].clone())
    }),
    reads("floor", 1, |_, args| of_float(&args[0], f64::floor)),
    reads("ceiling", 1, |_, args| of_float(&args[0], f64::ceil)),
    reads("round", 1, |_, args| of_float(&args[0], f64::round)),
    reads("round", 2, |_, args| {
        let digits = digits(&args[1])?;
        of_float(&args[0], |float| round(float, digits))
    }),
    reads("to_fixed", 2, |_, args| {
        let digits = digits(&args[1])?;
        Ok(format!("{:.digits$}", round(args[0].number()?, digits)).into())
    }),
    reads("sqrt", 1, |_, args| finite(args[0].number()?.sqrt()).map(Into::into)),
    reads("to_float", 1, |_, args| args[0].number().map(Into::into)),
    reads("to_int", 1, |_, args| match args[0] {
        Value::Int(int) => Ok(int.into()),
        _ => as_integer(args[0].number()?.trunc()).map(Into::into).ok_or_else(too_large),
    }),
    reads("parse_int", 1, |host, args| {
        Ok(host.scanned(&args[0])?.trim().parse::<i64>().ok().into())
    }),
    reads("parse_float", 1, |host, args| {
        let float = host.scanned(&args[0])?.trim().parse::<f64>();
        Ok(float.ok().filter(|it| it.is_finite()).into())
    }),
];

fn too_large() -> Box<Stop> {
    fault("the result does not fit a 64-bit integer")
}

/// Applies a rounding to a float. An integer is already round.
fn of_float<'a>(value: &Value<'a>, rounding: impl Fn(f64) -> f64) -> Result<Value<'a>> {
    match value {
        Value::Int(_) => Ok(value.clone()),
        _ => finite(rounding(value.number()?)).map(Into::into),
    }
}

fn digits(value: &Value<'_>) -> Result<usize> {
    match value.int()? {
        digits @ 0..=MOST_DIGITS => Ok(digits as usize),
        _ => Err(fault(format!("the number of digits must be from 0 to {MOST_DIGITS}"))),
    }
}

/// Rounds the number as it is written, halves away from zero: 1.005 to two digits is 1.01.
fn round(float: f64, digits: usize) -> f64 {
    let shifted =
        |number: f64, by: String| format!("{number}e{by}").parse().unwrap_or(f64::INFINITY);
    let rounded = shifted(shifted(float, digits.to_string()).round(), format!("-{digits}"));
    // Adding zero turns -0 into 0.
    if rounded.is_finite() { rounded + 0.0 } else { float }
}
