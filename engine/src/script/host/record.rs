//! The `run` parameter of `on_end` and `completion`. Each field is built when it is first read.

use foldhash::HashMap;

use super::context::Host;
use crate::CallStatus;
use crate::history::EffectKind;
use crate::script::fuel::cost;
use crate::script::stop::{Result, fault_with, limit};
use crate::script::value::{Side, Value};
use crate::store::{Draft, Slot, Store};
use crate::wording::suggest;

const FIELDS: [&str; 6] = ["calls", "changes", "effects", "initial", "replies", "reply"];

impl<'a> Host<'a> {
    pub(super) fn run_field(&mut self, name: &str) -> Result<Value<'a>> {
        if name == "initial" {
            return Ok(self.root(Side::Initial));
        }
        if let Some((_, slot)) = self.sandbox.run_fields.iter().find(|(built, _)| built == name) {
            return Ok(self.live(Side::Record, slot));
        }
        let mut draft = self.sandbox.record.get_or_insert_with(Store::default).draft();
        let slot = match name {
            "calls" => self.calls(&mut draft)?,
            "changes" => self.changes(&mut draft)?,
            "effects" => self.effects(&mut draft)?,
            "replies" => self.replies(&mut draft),
            "reply" => {
                let texts = self.sandbox.history.replies.iter().map(|(_, text)| text.as_str());
                text(&Vec::from_iter(texts).join("\n"))
            }
            _ => return Err(fault_with(format!("the run has no `{name}`"), suggest(name, FIELDS))),
        };
        self.sandbox.record.get_or_insert_with(Store::default).adopt(draft);
        self.sandbox.run_fields.push((name.into(), slot.clone()));
        Ok(self.live(Side::Record, &slot))
    }

    fn calls(&self, draft: &mut Draft) -> Result<Slot> {
        let history = &self.sandbox.history;
        let mut rows = Vec::with_capacity(history.calls.len());
        for call in &history.calls {
            let result = history.text(&call.result);
            let fields = [
                ("args", self.parse(history.text(&call.args), draft)?),
                ("ok", Slot::Bool(call.status == CallStatus::Ok)),
                ("result", if call.is_json { self.parse(result, draft)? } else { text(result) }),
                ("tool", text(history.text(&call.tool))),
                ("turn", Slot::Int(call.turn)),
            ];
            rows.push(row(fields, draft));
        }
        Ok(draft.list(rows))
    }

    fn changes(&self, draft: &mut Draft) -> Result<Slot> {
        let mut rows = Vec::new();
        for call in &self.sandbox.history.calls {
            for change in self.sandbox.state.changes(&call.writes) {
                self.charge(cost::RUN_ROW)?;
                let before = change.before.unwrap_or(&Slot::Null);
                let fields = [
                    ("after", change.after.map_or(Ok(Slot::Null), |json| self.parse(json, draft))?),
                    ("before", self.copy_stored(&self.sandbox.state, before, draft, 0)?),
                    ("path", self.parse(change.path, draft)?),
                    ("turn", Slot::Int(call.turn)),
                ];
                rows.push(row(fields, draft));
            }
        }
        Ok(draft.list(rows))
    }

    fn effects(&self, draft: &mut Draft) -> Result<Slot> {
        let history = &self.sandbox.history;
        let mut rows = Vec::with_capacity(history.effects.len());
        let mut parsed = HashMap::<usize, Slot>::default();
        for effect in &history.effects {
            self.charge(cost::RUN_ROW)?;
            let data = match parsed.get(&effect.data.start) {
                Some(shared) => shared.clone(),
                None => self.parse(history.effect_text(&effect.data), draft)?,
            };
            let (kind, data) = match &effect.kind {
                EffectKind::Other { name } => (history.effect_text(name), data),
                EffectKind::Egress { to } => {
                    parsed.insert(effect.data.start, data.clone());
                    (
                        "egress",
                        row([("content", data), ("to", text(history.effect_text(to)))], draft),
                    )
                }
            };
            let tool = text(history.tool_of(effect.call));
            let fields = [
                ("data", data),
                ("kind", text(kind)),
                ("tool", tool),
                ("turn", Slot::Int(effect.turn)),
            ];
            rows.push(row(fields, draft));
        }
        Ok(draft.list(rows))
    }

    fn replies(&self, draft: &mut Draft) -> Slot {
        let replies = self.sandbox.history.replies.iter();
        let rows = replies
            .map(|(turn, said)| row([("text", text(said)), ("turn", Slot::Int(*turn))], draft));
        let rows = rows.collect();
        draft.list(rows)
    }

    fn parse(&self, json: &str, draft: &mut Draft) -> Result<Slot> {
        self.charge(cost::json_read(json.len()))?;
        draft.read(&mut serde_json::Deserializer::from_str(json), 0).map_err(limit)
    }
}

fn text(text: &str) -> Slot {
    Slot::Text(text.into())
}

/// A map of fields, given in key order.
fn row<const N: usize>(fields: [(&str, Slot); N], draft: &mut Draft) -> Slot {
    draft.map(fields.into_iter().map(|(key, slot)| (key.into(), slot)).collect())
}
