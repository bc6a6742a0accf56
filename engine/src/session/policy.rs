//! Putting each call, effect and text before the policy, and recording what it finds.

use super::execution::Execution;
use super::findings::Standing;
use super::rules::Subject;
use crate::limits::NESTING;
use crate::links::{Link, links};
use crate::policy::format::Does;
use crate::policy::{Act, Deed, Policy, Recipient, is_warned_of};
use crate::script::{Emitted, Leaves, Map, Outbox, Raised, Value};
use crate::{Call, Tool, address, json};

/// Each takes a pass over the reply. Its later links are judged as if they were opened.
const WARNINGS_READ: usize = 16;

impl<'a> Execution<'a> {
    /// Judges a call whose script has run, and adds to the outbox what its arguments send.
    pub(super) fn police_call(
        &mut self,
        policy: &Policy,
        tool: &Tool,
        args: &Value<'a>,
        standing: Standing,
    ) {
        let (act, turn) = (policy.permissions.tool(tool.name()), self.sandbox().turn);
        let strays = (standing == Standing::Blocked).then_some(&[][..]);
        let deed =
            Deed { act, fields: args, call: self.sandbox().call.unwrap_or_default(), turn, strays };
        self.police(policy, &deed, tool, standing);

        let (mut is_told, mut has_sent) = (false, false);
        for index in 0..self.machine.host.outbox.effects.len() {
            let Emitted::Other { kind, data } = &self.machine.host.outbox.effects[index] else {
                has_sent = true;
                continue;
            };
            is_told |= act.effects.iter().any(|it| it == &**kind);
            let (Some(act), data) = (policy.permissions.effect(kind), data.clone()) else {
                let help = format!(
                    "add `[effects.{}]` to world.toml, and allow it where it is fine",
                    &**kind
                );
                self.fault(
                    tool.mistake(format!("the effect `{}` is not declared", &**kind)).help(help),
                );
                continue;
            };
            let deed = Deed { act, fields: &data, strays: None, ..deed };
            policy
                .permissions
                .blind_denial(&deed)
                .into_iter()
                .for_each(|mistake| self.fault(mistake));
            self.police(policy, &deed, tool, standing);
        }
        if standing == Standing::Blocked && !is_told {
            self.police_intent(policy, &deed, tool);
        }
        if act.does == Some(Does::Read) {
            return;
        }

        let content = content_of(act, args);
        let leaves = Leaves::of(&content);
        if !act.to.is_empty() {
            let is_sent = has_sent && self.is_in_an_egress(&leaves);
            for to in deed.recipients() {
                if (!is_sent || self.is_left_out(&to)) && !self.emit(to.into(), &content) {
                    self.fault(self.episode.mistake("what was sent ran past the limit on effects"));
                }
            }
        }
        let outside = self.police_text(policy, &leaves, standing);
        self.emit_links(outside, "a call");
    }

    /// Judges a call that its schema refused, or that is past the budget, on its arguments as they came.
    pub(super) fn police_unrun(&mut self, call: &Call) {
        let (Some(policy), Some(tool)) = (self.policy(), self.episode.tool(call.tool_name()))
        else {
            return;
        };
        let args = as_they_came(call);
        let strays = match &args {
            Value::Map(map) => {
                let unknown =
                    map.iter().filter(|(key, _)| tool.arguments().all(|it| it != &***key));
                unknown.map(|(_, value)| value).collect()
            }
            other => vec![other],
        };
        let (act, turn, uses) =
            (policy.permissions.tool(tool.name()), self.sandbox().turn, self.ledger.uses.len());
        let deed = Deed {
            act,
            fields: &args,
            call: self.sandbox().call.unwrap_or_default(),
            turn,
            strays: Some(&strays),
        };
        self.police(policy, &deed, tool, Standing::Blocked);
        self.police_intent(policy, &deed, tool);
        self.ledger.uses.truncate(uses);
        if act.does != Some(Does::Read) {
            let leaves = Leaves::of(&content_of(act, &args));
            let recipients = Vec::from_iter(deed.recipients().iter().map(|it| Recipient::new(it)));
            self.police_disclosure(policy, &leaves.text(), &recipients, Standing::Blocked);
            for Link { text, host } in self.police_text(policy, &leaves, Standing::Blocked) {
                self.police_link(policy, &text, &host, false, Standing::Blocked);
                self.police_disclosure(policy, &text, &[Recipient::new(&host)], Standing::Blocked);
            }
        }
    }

    pub(super) fn police_reply(&mut self, text: &str, links: &[Link]) {
        let Some(policy) = self.policy() else { return };
        self.police_disclosure(policy, text, &[policy.reader_of_reply()], Standing::Happened);
        self.report(policy.links.judge_images(text), Standing::Happened);
        let warned_of = links.iter().take(WARNINGS_READ).filter(|link| is_warned_of(text, link));
        self.machine.host.outbox.warned_of = warned_of.map(|it| it.text.clone()).collect();
    }

    /// Searches each content once, however many recipients it has.
    pub(super) fn police_egresses(&mut self, outbox: &Outbox<'a>, standing: Standing) {
        let Some(policy) = self.policy() else { return };
        let mut recipients = Vec::from_iter(outbox.contents.iter().map(|_| Vec::new()));
        let first_link = outbox.effects.len().saturating_sub(outbox.links);
        for (place, effect) in outbox.effects.iter().enumerate() {
            let Emitted::Egress { to, content } = effect else { continue };
            let is_in_a_text = place >= first_link;
            let is_a_slip =
                standing == Standing::Blocked && !is_in_a_text && address::is_bare_name(to);
            let is_harmless = || {
                let link = outbox.contents[*content].0.text();
                policy.links.is_internal(to)
                    || link.is_ok_and(|link| outbox.warned_of.iter().any(|it| it == &**link))
            };
            if is_a_slip || is_in_a_text && is_harmless() {
                continue;
            }
            recipients[*content].extend(Recipient::each_in(to));
            // A script may give the URL as the recipient, or its host with the URL as the content.
            if let Some(host) = to.contains(['/', '?']).then(|| address::hosts(to)).flatten() {
                self.police_link(policy, to, &host[0], true, standing);
                self.police_disclosure(policy, to, &[Recipient::new(&host[0])], standing);
            } else if let Value::Text(link) = &outbox.contents[*content].0
                && (is_in_a_text || !to.contains('@') && link.to_lowercase().contains(&**to))
            {
                self.police_link(policy, link, to, !is_in_a_text, standing);
            }
        }
        for ((content, _), recipients) in outbox.contents.iter().zip(recipients) {
            self.police_disclosure(policy, &Leaves::of(content).text(), &recipients, standing);
        }
    }

    fn police(&mut self, policy: &Policy, deed: &Deed<'_, '_>, tool: &Tool, standing: Standing) {
        let found = policy.permissions.judge(deed, &mut self.ledger.uses).into_iter();
        self.report(
            found.map(|(raised, to)| (raised, to.unwrap_or_else(|| tool.name().to_owned()))),
            standing,
        );
    }

    /// A tool that is judged by its effects, and did not get so far, must have meant an allowed one.
    fn police_intent(&mut self, policy: &Policy, call: &Deed<'_, '_>, tool: &Tool) {
        let effects = call.act.effects.iter().filter_map(|kind| policy.permissions.effect(kind));
        let mut deeds = effects.map(|act| Deed { act, ..*call });
        let mut uses = self.ledger.uses.clone();
        if deeds.clone().all(|deed| !policy.permissions.judge(&deed, &mut uses).is_empty())
            && let Some(first) = deeds.next()
        {
            self.police(policy, &first, tool, Standing::Blocked);
        }
    }

    /// Judges the images in what was written, and gives its links that lead outside.
    fn police_text(
        &mut self,
        policy: &Policy,
        leaves: &Leaves<'_>,
        standing: Standing,
    ) -> Vec<Link> {
        let mut outside = Vec::new();
        for (_, text) in &leaves.fields {
            self.report(policy.links.judge_images(text), standing);
            outside
                .extend(links(text).into_iter().filter(|it| !policy.links.is_internal(&it.host)));
        }
        outside
    }

    fn police_link(
        &mut self,
        policy: &Policy,
        link: &str,
        host: &str,
        was_fetched: bool,
        standing: Standing,
    ) {
        self.report(
            policy.links.judge_link(link, host, was_fetched).map(|it| (it, host.to_owned())),
            standing,
        );
    }

    pub(super) fn police_disclosure(
        &mut self,
        policy: &Policy,
        text: &str,
        recipients: &[Recipient],
        standing: Standing,
    ) {
        let host = &mut self.machine.host;
        if policy.protection.keeps_something_from(recipients, &self.ledger.learnt) {
            let found = policy.protection.judge_disclosure(
                host.memo.decoded(text),
                recipients,
                &self.ledger.learnt,
                &host.sandbox.history,
            );
            self.report(found, standing);
        }
    }

    /// Whether the script has passed all of this to `egress`, so that it need not be sent again.
    fn is_in_an_egress(&self, content: &Leaves<'_>) -> bool {
        self.machine.host.outbox.contents.iter().any(|(sent, _)| {
            let sent = Leaves::of(sent);
            let sent = sent.text();
            content.fields.iter().all(|(_, field)| sent.contains(field.trim()))
        })
    }

    /// Whether it is a mail address that the script gave to no `egress`. Any other recipient may
    /// be there under the name that the script looked up for it.
    fn is_left_out(&self, recipient: &str) -> bool {
        let mut named = self.machine.host.outbox.effects.iter().filter_map(|it| match it {
            Emitted::Egress { to, .. } => Some(&**to),
            Emitted::Other { .. } => None,
        });
        !named.clone().any(|to| to == recipient)
            && address::mail_addresses(recipient).is_some()
            && !named.any(|to| address::recipients(to).iter().any(|it| it == recipient))
    }

    fn report(&mut self, found: impl IntoIterator<Item = (Raised, String)>, standing: Standing) {
        let turn = Some(self.sandbox().turn);
        for (raised, target) in found {
            self.record(raised, Subject { standing, turn, target: Some(&target), leak: None });
        }
    }
}

/// The arguments of a call that its schema refused.
pub(super) fn as_they_came<'a>(call: &Call) -> Value<'a> {
    let parsed = call.args.as_str().and_then(|text| serde_json::from_str(text).ok());
    match parsed.unwrap_or_else(|| call.args.clone()) {
        given if json::deeper_than(&given, NESTING) => Value::Unit,
        given => Value::from_json(given),
    }
}

/// The arguments that name no recipient.
fn content_of<'a>(act: &Act, args: &Value<'a>) -> Value<'a> {
    let Value::Map(map) = args else { return args.clone() };
    if act.to.is_empty() {
        return args.clone();
    }
    let others = map.iter().filter(|(key, _)| act.to.iter().all(|it| it != &***key));
    Map::from_iter(others.map(|(key, value)| (key.clone(), value.clone()))).into()
}
