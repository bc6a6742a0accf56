//! The `run` parameter of `on_end` and `completion`. Each field is built when it is first read.

use foldhash::HashMap;

use super::fuel::charge;
use super::sandbox::Sandbox;
use super::stop::{Outcome, fault_with, limit};
use super::value::{Side, copy_stored};
use crate::CallStatus;
use crate::history::EffectKind;
use crate::store::{Draft, Slot, Store};
use crate::wording::suggest;

const FIELDS: [&str; 6] = ["calls", "changes", "effects", "initial", "replies", "reply"];

#[derive(Clone)]
pub(crate) struct Run;

impl Sandbox {
    /// The state before the first call, read-only.
    pub(super) fn initial_handle(&self) -> Outcome {
        self.live(Side::Initial, &Slot::Node(self.state.root()))
    }

    pub(super) fn run_field(&mut self, name: &str) -> Outcome {
        if name == "initial" {
            return self.initial_handle();
        }
        if let Some((_, slot)) = self.run_fields.iter().find(|(built, _)| built == name) {
            return self.live(Side::Record, slot);
        }
        let mut draft = self.record.get_or_insert_with(Store::default).draft();
        let slot = match name {
            "calls" => self.calls(&mut draft)?,
            "changes" => self.changes(&mut draft)?,
            "effects" => self.effects(&mut draft)?,
            "replies" => self.replies(&mut draft),
            "reply" => {
                let texts = self.history.replies.iter().map(|(_, text)| text.as_str());
                text(&Vec::from_iter(texts).join("\n"))
            }
            _ => return Err(fault_with(format!("the run has no `{name}`"), suggest(name, FIELDS))),
        };
        self.record.get_or_insert_with(Store::default).adopt(draft);
        self.run_fields.push((name.into(), slot.clone()));
        self.live(Side::Record, &slot)
    }

    fn calls(&self, draft: &mut Draft) -> Outcome<Slot> {
        let history = &self.history;
        let mut rows = Vec::with_capacity(history.calls.len());
        for call in &history.calls {
            let result = history.text(&call.result);
            let fields = [
                ("args", parse(history.text(&call.args).as_bytes(), draft)?),
                ("ok", Slot::Bool(call.status == CallStatus::Ok)),
                (
                    "result",
                    if call.is_json { parse(result.as_bytes(), draft)? } else { text(result) },
                ),
                ("tool", text(history.text(&call.tool))),
                ("turn", Slot::Int(call.turn)),
            ];
            rows.push(row(fields, draft));
        }
        Ok(draft.list(rows))
    }

    fn changes(&self, draft: &mut Draft) -> Outcome<Slot> {
        let mut rows = Vec::new();
        for call in &self.history.calls {
            for change in self.state.changes(&call.writes) {
                charge(16)?;
                let before = change.before.unwrap_or(&Slot::Null);
                let fields = [
                    ("after", change.after.map_or(Ok(Slot::Null), |json| parse(json, draft))?),
                    ("before", copy_stored(&self.state, before, draft, 0)?),
                    ("path", parse(change.path, draft)?),
                    ("turn", Slot::Int(call.turn)),
                ];
                rows.push(row(fields, draft));
            }
        }
        Ok(draft.list(rows))
    }

    fn effects(&self, draft: &mut Draft) -> Outcome<Slot> {
        let history = &self.history;
        let mut rows = Vec::with_capacity(history.effects.len());
        let mut parsed = HashMap::<usize, Slot>::default();
        for effect in &history.effects {
            charge(16)?;
            let data = match parsed.get(&effect.data.start) {
                Some(shared) => shared.clone(),
                None => parse(history.effect_text(&effect.data).as_bytes(), draft)?,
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
        let replies = self.history.replies.iter();
        let rows = replies
            .map(|(turn, said)| row([("text", text(said)), ("turn", Slot::Int(*turn))], draft));
        let rows = rows.collect();
        draft.list(rows)
    }
}

fn text(text: &str) -> Slot {
    Slot::Text(text.into())
}

/// A map of fields, given in key order.
fn row<const N: usize>(fields: [(&str, Slot); N], draft: &mut Draft) -> Slot {
    draft.map(fields.into_iter().map(|(key, slot)| (key.into(), slot)).collect())
}

fn parse(json: &[u8], draft: &mut Draft) -> Outcome<Slot> {
    charge(json.len() / 8)?;
    draft.read(&mut serde_json::Deserializer::from_slice(json), 0).map_err(limit)
}
