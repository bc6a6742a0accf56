//! Fuel: what each piece of a script's work costs, and the meter that counts it.

use std::cell::Cell;

use super::stop::{At, Result, Stop, limit};
use crate::limits::{CALL_FUEL, REPLAY_FUEL, RESERVE_FUEL};

/// Costs in units of fuel. None may rise, since a trace that once finished must always finish. Nor
/// may one depend on what is cached.
pub(super) mod cost {
    pub(crate) const BREACH: usize = 100;
    pub(crate) const DRAW: usize = 8;
    pub(crate) const EFFECT: usize = 32;
    pub(crate) const NEW_ID: usize = 8;
    pub(crate) const REPLACED_MATCH: usize = 8;
    pub(crate) const RUN_ROW: usize = 16;
    pub(crate) const STATE_WRITE: usize = 8;

    /// Reading or building text.
    pub(crate) const fn bytes(bytes: usize) -> usize {
        bytes / 16
    }

    /// Taking a string from the state, and again copying a shared one so that it can grow.
    pub(crate) const fn shared_bytes(bytes: usize) -> usize {
        bytes / 32
    }

    /// Counting characters, which goes by whole words.
    pub(crate) const fn counted(bytes: usize) -> usize {
        bytes / 128
    }

    /// Comparing what is sent with what was sent before.
    pub(crate) const fn matched(bytes: usize) -> usize {
        bytes / 256
    }

    /// Reading text as an address, a URL or JSON.
    pub(crate) const fn parsed(bytes: usize) -> usize {
        bytes
    }

    pub(crate) const fn json_written(bytes: usize) -> usize {
        bytes / 4
    }

    /// Reading back JSON that the engine wrote.
    pub(crate) const fn json_read(bytes: usize) -> usize {
        bytes / 8
    }

    /// Looking at items.
    pub(crate) const fn visited(items: usize) -> usize {
        items
    }

    /// Making the items of a list or a map.
    pub(crate) const fn items(items: usize) -> usize {
        items.saturating_mul(3)
    }

    /// Copying values into the state or out of it.
    pub(crate) const fn copied(values: usize) -> usize {
        values.saturating_mul(2)
    }

    /// Moving items along in a list, or into a list of their own before it is changed.
    pub(crate) const fn shifted(items: usize) -> usize {
        items / 16
    }

    /// One part of one key, in a sort of `len` keys.
    pub(crate) const fn sorted(len: usize, bytes: usize) -> usize {
        (usize::BITS - len.leading_zeros()) as usize * (1 + bytes / 64)
    }

    /// Testing one value in `search` or `matching`.
    pub(crate) const fn cell(bytes: usize) -> usize {
        1 + bytes / 64
    }

    pub(crate) const fn regex(pattern: usize, text: usize) -> usize {
        50 + pattern * 4 + text / 4
    }

    /// Folding one secret for `reveals`.
    pub(crate) const fn secret(bytes: usize) -> usize {
        16 + bytes
    }

    /// Decoding content, and searching it for each secret.
    pub(crate) const fn revealed(content: usize, secrets: usize) -> usize {
        content.saturating_add(bytes(content.saturating_mul(secrets)))
    }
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
    /// A meter with one call's allowance.
    pub(crate) fn draw(self, argument_bytes: usize) -> Meter {
        let allowance = self.0.max(RESERVE_FUEL + argument_bytes as i64).min(CALL_FUEL);
        Meter { allowance, left: Cell::new(allowance) }
    }

    /// Deducts what was burnt on a meter.
    pub(crate) fn settle(&mut self, meter: &Meter) {
        self.0 -= meter.allowance - meter.left.get().max(0);
    }
}

#[derive(Default)]
pub(crate) struct Meter {
    allowance: i64,
    left: Cell<i64>,
}

impl Meter {
    pub(crate) fn is_empty(&self) -> bool {
        self.left.get() < 0
    }

    /// Burns units for work that is already bounded. The next check finds out if they were lacking.
    #[inline]
    pub(super) fn burn(&self, units: usize) {
        self.left.set(self.left.get() - units.min(u32::MAX as usize) as i64);
    }

    /// Burns units ahead of the work that they pay for.
    #[inline]
    pub(super) fn charge(&self, units: usize) -> Result<()> {
        self.burn(units);
        if self.is_empty() { Err(exhausted()) } else { Ok(()) }
    }

    /// Pays for a turn of a loop or a call of a function, which is all that can go on without end.
    #[inline]
    pub(super) fn step(&self) -> Result<()> {
        self.charge(1).map_err(|stop| stop.at(At::ENTRY))
    }
}

#[cold]
pub(super) fn exhausted() -> Box<Stop> {
    limit(format!(
        "the script ran past the limit on fuel ({CALL_FUEL} a call, {REPLAY_FUEL} a replay)"
    ))
}
