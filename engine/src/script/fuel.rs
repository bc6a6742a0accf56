//! Fuel: one unit for each step of a script, and for built-ins by the size of what they touch.
//!
//! Rhai's own operation limit misses work done in callbacks, and its size limits make `push`
//! quadratic, so both are off and this counter stands in for them.

use std::cell::Cell;

use super::stop::{Outcome, Stop, limit};
use crate::limits::{CALL_FUEL, REPLAY_FUEL, RESERVE_FUEL};

const BYTES_PER_UNIT: usize = 16;

thread_local! {
    /// What the running script has left. Once negative it stays so, whoever swallows the error.
    static TANK: Cell<i64> = const { Cell::new(0) };
}

/// What is left of a replay's fuel.
#[derive(Clone, Copy)]
pub(crate) struct Fuel(i64);

impl Default for Fuel {
    fn default() -> Self {
        Self(REPLAY_FUEL)
    }
}

impl Fuel {
    /// Runs `work` on one call's allowance, and deducts what it burnt.
    pub(crate) fn spend<T>(&mut self, argument_bytes: usize, work: impl FnOnce() -> T) -> T {
        let allowance = self.0.max(RESERVE_FUEL + argument_bytes as i64).min(CALL_FUEL);
        TANK.set(allowance);
        let result = work();
        self.0 -= allowance - TANK.get().max(0);
        result
    }

    /// Whether the allowance of the work in progress is spent.
    pub(crate) fn is_empty() -> bool {
        TANK.get() < 0
    }
}

/// Burns one unit, and says whether there was one.
#[inline]
pub(super) fn step() -> bool {
    let left = TANK.get() - 1;
    TANK.set(left);
    left >= 0
}

/// Stops the running script at its next step.
pub(super) fn drain() {
    TANK.set(-1);
}

/// Burns `units` ahead of the work that they pay for.
#[inline]
pub(super) fn charge(units: usize) -> Outcome<()> {
    let left = TANK.get() - units.min(u32::MAX as usize) as i64;
    TANK.set(left);
    if left < 0 { Err(exhausted()) } else { Ok(()) }
}

#[inline]
pub(super) fn charge_bytes(bytes: usize) -> Outcome<()> {
    charge(bytes / BYTES_PER_UNIT)
}

/// Pays for making this many items of a list.
pub(super) fn charge_items(items: usize) -> Outcome<()> {
    charge(items.saturating_mul(4))
}

#[cold]
pub(super) fn exhausted() -> Box<Stop> {
    limit(format!(
        "the script ran past the limit on fuel ({CALL_FUEL} a call, {REPLAY_FUEL} a replay)"
    ))
}
