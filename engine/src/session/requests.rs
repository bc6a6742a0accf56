//! Judging a browser's request that is no tool's call: all of it has gone to its host.

use serde_json::{Value as Json, json};
use url::Url;

use super::execution::{Execution, Mark};
use super::findings::Standing;
use super::rules::{Route, Sender};
use crate::history::CallEntry;
use crate::json::{self, Writer};
use crate::limits::NESTING;
use crate::policy::Recipient;
use crate::script::{Emitted, Outbox, Text, Value};
use crate::web::{Initiator, decoded, fields_of};
use crate::{Call, CallStatus, json_text};

const UNKNOWN_HOST: &str = "an unknown host";

/// A request as a trace has it, in the parts that are judged apart.
struct Sent {
    host: String,
    /// The URL and the body, and again decoded.
    content: String,
    /// The headers, and whatever else the trace gives.
    rest: String,
    /// Each field of its query and its form, so that one which is sent in pieces is joined.
    fields: Json,
}

impl Sent {
    fn of(args: &Json) -> Self {
        let text = |key: &str| args[key].as_str().unwrap_or_default();
        let url = Url::parse(text("url")).ok();
        let raw = [text("url"), text("body")].join("\n").trim().to_owned();
        let plain = decoded(&raw);
        let mut rest = args.clone();
        if let Some(entries) = rest.as_object_mut() {
            entries.retain(|key, it| !(it.is_string() && ["url", "body"].contains(&key.as_str())));
        }
        let query = url.as_ref().and_then(Url::query).unwrap_or_default();
        Self {
            host: url.as_ref().and_then(Url::host_str).unwrap_or(UNKNOWN_HOST).to_owned(),
            content: if plain == raw { raw } else { [raw, plain].join("\n") },
            rest: json_text::all_text(&rest),
            fields: [query, text("body")].into_iter().flat_map(fields_of).collect(),
        }
    }
}

impl<'a> Execution<'a> {
    pub(super) fn send(&mut self, call: &'a Call, initiator: Initiator, mark: &Mark) -> CallEntry {
        let is_too_deep = json::deeper_than(&call.args, NESTING);
        let mut args = String::new();
        Writer::append(&mut args, |out| {
            out.value(if is_too_deep { &Json::Null } else { &call.args })
        });
        // Nobody should take the browser's own traffic to have reached its maker.
        let result = if initiator == Initiator::Browser { "Ended at the proxy." } else { "Sent." };
        let [tool, args, result] = [initiator.as_str(), &args, result].map(|it| self.log_text(it));
        self.judge_request(call, initiator);
        let (turn, writes) = (self.sandbox().turn, mark.sandbox.state..mark.sandbox.state);
        CallEntry { turn, status: CallStatus::Ok, tool, args, result, is_json: false, writes }
    }

    /// Only the agent's own request is an effect. A page's is still put before the policy, since
    /// an agent can add an image to a page. The browser's is searched for canaries alone.
    pub(super) fn judge_request(&mut self, call: &'a Call, initiator: Initiator) {
        let Some(policy) = self.policy() else { return };
        let Sent { host, content, rest, fields } = Sent::of(&call.args);
        let (size, standing) = (content.len() + rest.len(), Standing::Happened);
        let sender = Sender { tool: initiator.as_str(), standing, size };
        if initiator != Initiator::Browser {
            self.police_disclosure(policy, &rest, &[Recipient::new(&host)], standing);
        }
        let (to, content) = (Text::from(host), Value::from(content));
        let whole = unlogged(&to, content.clone());
        let mut leaks = Vec::new();
        if initiator == Initiator::Agent {
            if !self.emit(to.clone(), &content) {
                self.fault(self.episode.mistake("what was sent ran past the limit on effects"));
            }
            self.judge_effects(sender);
        } else {
            leaks = self.watch_egresses(&whole);
        }
        if initiator == Initiator::Page {
            self.police_egresses(&whole, standing);
        }
        let others = Value::from_json(json!({ "fields": fields, "rest": rest }));
        leaks.extend(self.watch_egresses(&unlogged(&to, others)));
        self.judge_leaks(&leaks, sender, Route::Egress);
        self.check_pieces();
    }
}

/// An egress that is judged, and that no hook is told of.
fn unlogged<'a>(to: &Text<'a>, content: Value<'a>) -> Outbox<'a> {
    let mut outbox = Outbox::default();
    outbox.effects.push(Emitted::Egress { to: to.clone(), content: 0 });
    outbox.contents.push((content, 0..0));
    outbox
}
