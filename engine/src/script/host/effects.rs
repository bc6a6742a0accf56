//! Emitting effects. Each goes into the outbox before it is logged, so that one which trips a limit
//! is still judged.

use std::ops::Range;

use super::context::Host;
use super::outbox::Emitted;
use crate::history::{EffectEntry, EffectKind, logged};
use crate::limits::GROWTH_BYTES;
use crate::script::fuel::cost;
use crate::script::stop::{Result, limit};
use crate::script::value::{Text, Value};

/// How many of a call's latest contents a new one is compared with.
const CONTENTS_COMPARED: usize = 8;

/// Room that the log gets with its first effect, which is enough for most traces.
const BYTES_EXPECTED: usize = 1024;

impl<'a> Host<'a> {
    pub(crate) fn emit_egress(&mut self, to: Text<'a>, content: &Value<'a>) -> Result<()> {
        let content = self.detach(content, 1)?;
        let count = self.outbox.contents.len();
        let mut latest = (0..count).rev().take(CONTENTS_COMPARED);
        let known = latest.find(|&index| self.is_same(&self.outbox.contents[index].0, &content));
        let index = known.unwrap_or(count);
        self.outbox.effects.push(Emitted::Egress { to: to.clone(), content: index });
        if index == count {
            self.outbox.contents.push((content.clone(), 0..0));
            self.outbox.contents[index].1 = self.log_data(&content)?;
        }
        self.charge(cost::parsed(to.len()))?;
        let to = logged(&mut self.sandbox.history.effect_log, &to);
        self.log_effect(EffectKind::Egress { to }, self.outbox.contents[index].1.clone())
    }

    pub(crate) fn emit_effect(&mut self, kind: Text<'a>, data: &Value<'a>) -> Result<()> {
        let data = self.detach(data, 0)?;
        let logged_data = self.log_data(&data);
        let name = logged(&mut self.sandbox.history.effect_log, &kind);
        self.outbox.effects.push(Emitted::Other { kind, data });
        self.log_effect(EffectKind::Other { name }, logged_data?)
    }

    fn log_data(&mut self, data: &Value<'a>) -> Result<Range<usize>> {
        let mut log = std::mem::take(&mut self.sandbox.history.effect_log);
        let start = log.len();
        log.reserve(BYTES_EXPECTED.saturating_sub(start));
        let written = self.append_json(&mut log, data).map(|()| start..log.len());
        self.sandbox.history.effect_log = log;
        written
    }

    fn log_effect(&mut self, kind: EffectKind, data: Range<usize>) -> Result<()> {
        let (call, turn, history) =
            (self.sandbox.call, self.sandbox.turn, &mut self.sandbox.history);
        history.effects.push(EffectEntry { call, turn, kind, data });
        if history.effect_log.len() + size_of_val(history.effects.as_slice()) > GROWTH_BYTES {
            return Err(limit(format!(
                "effects grew past the limit of {} MiB",
                GROWTH_BYTES >> 20
            )));
        }
        self.charge(cost::EFFECT)
    }

    /// Equality of plain values that costs nothing for one that is merely passed again.
    fn is_same(&self, a: &Value<'a>, b: &Value<'a>) -> bool {
        match (a, b) {
            (Value::Text(a), Value::Text(b)) => {
                std::ptr::eq::<str>(&**a, &**b)
                    || a.len() == b.len() && self.charge(cost::matched(a.len())).is_ok() && a == b
            }
            (Value::List(a), Value::List(b)) => {
                a.is(b)
                    || a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| self.is_same(a, b))
            }
            (Value::Map(a), Value::Map(b)) => {
                let mut pairs = a.iter().zip(b.iter());
                a.is(b)
                    || a.len() == b.len()
                        && pairs.all(|(a, b)| a.0 == b.0 && self.is_same(a.1, b.1))
            }
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Unit, Value::Unit) => true,
            _ => false,
        }
    }
}
