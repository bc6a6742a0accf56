//! The effects of the call in progress, as the Rhai values that rules will be given.

use std::cell::RefCell;
use std::ops::Range;

use rhai::{Dynamic, ImmutableString};

use super::fuel::{charge, charge_bytes};
use super::sandbox::Sandbox;
use super::stop::{Outcome, limit};
use super::value::{View, view};
use crate::history::{EffectEntry, EffectKind, logged};
use crate::limits::GROWTH_BYTES;

/// How many of a call's latest contents a new one is compared with.
const CONTENTS_COMPARED: usize = 8;

thread_local! {
    static OUTBOX: RefCell<Outbox> = RefCell::default();
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub effects: Vec<Emitted>,
    /// Each distinct content, however many recipients it went to, and where it is logged.
    pub contents: Vec<(Dynamic, Range<usize>)>,
}

pub(crate) enum Emitted {
    Egress { to: ImmutableString, content: usize },
    Other { kind: ImmutableString, data: Dynamic },
}

impl Outbox {
    /// What was emitted on this thread since the last time.
    pub(crate) fn take() -> Self {
        OUTBOX.take()
    }
}

// An effect goes into the outbox before it is logged: one that trips a limit is still judged.
impl Sandbox {
    pub(crate) fn emit_egress(&mut self, to: ImmutableString, content: &Dynamic) -> Outcome<()> {
        let content = self.detach(content, 1)?;
        OUTBOX.with_borrow_mut(|outbox| {
            let mut latest = outbox.contents.iter().enumerate().rev().take(CONTENTS_COMPARED);
            let known = latest.find(|(_, (earlier, _))| is_same(earlier, &content));
            let index = known.map_or(outbox.contents.len(), |(index, _)| index);
            outbox.effects.push(Emitted::Egress { to: to.clone(), content: index });
            if index == outbox.contents.len() {
                outbox.contents.push((content, 0..0));
                outbox.contents[index].1 = self.log_data(&outbox.contents[index].0)?;
            }
            charge(to.len())?;
            let to = logged(&mut self.history.effect_log, |log| log.extend(to.as_bytes()));
            self.log_effect(EffectKind::Egress { to }, outbox.contents[index].1.clone())
        })
    }

    pub(super) fn emit_effect(&mut self, kind: ImmutableString, data: &Dynamic) -> Outcome<()> {
        let data = self.detach(data, 0)?;
        let logged_data = self.log_data(&data);
        let name = logged(&mut self.history.effect_log, |log| log.extend(kind.as_bytes()));
        OUTBOX.with_borrow_mut(|outbox| outbox.effects.push(Emitted::Other { kind, data }));
        self.log_effect(EffectKind::Other { name }, logged_data?)
    }

    fn log_data(&mut self, data: &Dynamic) -> Outcome<Range<usize>> {
        let mut log = std::mem::take(&mut self.history.effect_log);
        log.reserve(1024);
        let start = log.len();
        let written = self.append_json(&mut log, data).map(|()| start..log.len());
        self.history.effect_log = log;
        written
    }

    fn log_effect(&mut self, kind: EffectKind, data: Range<usize>) -> Outcome<()> {
        let history = &mut self.history;
        history.effects.push(EffectEntry { call: self.call, turn: self.turn, kind, data });
        if history.effect_log.len() + size_of_val(history.effects.as_slice()) > GROWTH_BYTES {
            return Err(limit(format!(
                "effects grew past the limit of {} MiB",
                GROWTH_BYTES >> 20
            )));
        }
        charge(32)
    }
}

/// Equality of detached values that costs nothing for a string that is merely passed again.
fn is_same(a: &Dynamic, b: &Dynamic) -> bool {
    match (view(a), view(b)) {
        (View::Text(a), View::Text(b)) => {
            a.ptr_eq(&b) || a.len() == b.len() && charge_bytes(a.len() / 16).is_ok() && a == b
        }
        (View::List(a), View::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_same(a, b))
        }
        (View::Map(a), View::Map(b)) => {
            a.len() == b.len()
                && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && is_same(a.1, b.1))
        }
        (View::Int(a), View::Int(b)) => a == b,
        (View::Float(a), View::Float(b)) => a == b,
        (View::Bool(a), View::Bool(b)) => a == b,
        (View::Unit, View::Unit) => true,
        _ => false,
    }
}
