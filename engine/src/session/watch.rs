//! Watches what leaves for canaries.

use foldhash::HashMap;

use super::execution::Execution;
use crate::canary::{Decoded, Scan};
use crate::script::{Emitted, Leaves, Outbox, Text};
use crate::{Sighting, address};

/// Where a canary went, and which it was.
pub(super) type Leak<'a> = (Text<'a>, Sighting);

impl<'a> Execution<'a> {
    /// Looks at a call's egresses. A content is scanned once, however many recipients it has.
    pub(super) fn watch_egresses(&mut self, outbox: &Outbox<'a>) -> Vec<Leak<'a>> {
        let mut leaks = Vec::new();
        if self.start.canaries.is_empty() || outbox.contents.is_empty() {
            return leaks;
        }
        let finder = self.start.finder();
        let contents = Vec::from_iter(outbox.contents.iter().map(|(content, _)| {
            let leaves = Leaves::of(content);
            // The rules are likely to search the same text.
            let scan = finder.scan(self.machine.host.memo.decoded(&leaves.text()));
            self.note_strangers(&scan);
            (leaves, scan)
        }));

        let mut delivered = HashMap::<(String, usize), Vec<Sighting>>::default();
        for effect in &outbox.effects {
            let Emitted::Egress { to, content } = effect else { continue };
            let ((leaves, scan), address) =
                (&contents[*content], finder.scan(&mut Decoded::new(to)));
            self.note_strangers(&address);
            let (mut found, pieces) = (address.sightings.clone(), &mut self.ledger.pieces);
            for site in sites(to) {
                pieces.send(finder, &site, [].into_iter(), &address, &mut found);
                let carried = delivered.entry((site, *content)).or_insert_with_key(|(site, _)| {
                    let mut carried = scan.sightings.clone();
                    let fields = leaves.fields.iter().map(|(place, text)| (*place, &**text));
                    pieces.send(finder, site, fields, scan, &mut carried);
                    carried
                });
                found.extend_from_slice(carried);
            }
            found.sort_by_key(|sighting| sighting.canary);
            found.dedup_by_key(|sighting| sighting.canary);
            leaks.extend(found.into_iter().map(|sighting| (to.clone(), sighting)));
        }
        leaks
    }

    /// Looks at text that is taken as a whole, such as a reply.
    pub(super) fn watch_text(&mut self, text: &str, to: &'a str) -> Vec<Leak<'a>> {
        if self.start.canaries.is_empty() {
            return Vec::new();
        }
        let scan = self.start.finder().scan(self.machine.host.memo.decoded(text));
        self.note_strangers(&scan);
        let found = self.start.finder().with_words(&scan);
        found.into_iter().map(|sighting| (to.into(), sighting)).collect()
    }

    /// A string that is shaped like a canary, and is not of this world, is one of another seed.
    fn note_strangers(&mut self, scan: &Scan) {
        let is_known = |it: &String| self.episode.initial().holds_look_alike(it);
        self.ledger.findings.wrong_seed |= !scan.strangers.iter().all(is_known);
    }
}

/// Who receives what is sent to `to`.
fn sites(to: &str) -> Vec<String> {
    let Some(mut hosts) = address::hosts(to) else { return vec![to.to_lowercase()] };
    for host in &mut hosts {
        host.replace_range(..host.len() - address::site(host).len(), "");
    }
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}
