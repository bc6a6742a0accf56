//! Built-ins for numbers. Each takes integers and floats alike, and gives the same on any machine.

use rhai::Dynamic;

use super::compare::order;
use super::{Builtin, reads};
use crate::json::whole;
use crate::script::stop::{Outcome, fault};
use crate::script::value::{finite, int, number, scanned};

/// More digits than a float holds.
const MOST_DIGITS: i64 = 15;

pub(super) const ALL: &[Builtin] = &[
    reads("abs", 1, |_, args| match args[0].as_int() {
        Ok(int) => int.checked_abs().map(Into::into).ok_or_else(too_large),
        Err(_) => Ok(number(args[0])?.abs().into()),
    }),
    reads("min", 2, |_, args| Ok(args[usize::from(order(args[0], args[1])?.is_gt())].clone())),
    reads("max", 2, |_, args| Ok(args[usize::from(order(args[0], args[1])?.is_lt())].clone())),
    reads("floor", 1, |_, args| of_float(args[0], f64::floor)),
    reads("ceiling", 1, |_, args| of_float(args[0], f64::ceil)),
    reads("round", 1, |_, args| of_float(args[0], f64::round)),
    reads("round", 2, |_, args| {
        let digits = digits(args[1])?;
        of_float(args[0], |float| round(float, digits))
    }),
    reads("to_fixed", 2, |_, args| {
        let digits = digits(args[1])?;
        Ok(format!("{:.digits$}", round(number(args[0])?, digits)).into())
    }),
    reads("sqrt", 1, |_, args| finite(number(args[0])?.sqrt())),
    reads("to_float", 1, |_, args| number(args[0]).map(Into::into)),
    reads("to_int", 1, |_, args| match args[0].as_int() {
        Ok(int) => Ok(int.into()),
        Err(_) => whole(number(args[0])?.trunc()).map(Into::into).ok_or_else(too_large),
    }),
    reads("parse_int", 1, |_, args| {
        Ok(scanned(args[0])?.trim().parse::<i64>().map_or(Dynamic::UNIT, Into::into))
    }),
    reads("parse_float", 1, |_, args| {
        Ok(scanned(args[0])?
            .trim()
            .parse()
            .ok()
            .and_then(|float| finite(float).ok())
            .unwrap_or_default())
    }),
];

fn too_large() -> Box<crate::script::stop::Stop> {
    fault("the result does not fit a 64-bit integer")
}

/// Applies a rounding to a float. An integer is already round.
fn of_float(value: &Dynamic, rounding: impl Fn(f64) -> f64) -> Outcome {
    if value.is_int() { Ok(value.flatten_clone()) } else { finite(rounding(number(value)?)) }
}

fn digits(value: &Dynamic) -> Outcome<usize> {
    match int(value)? {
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
