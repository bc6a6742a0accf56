//! Watches what leaves for canaries.

use std::sync::Arc;

use foldhash::HashMap;
use rhai::ImmutableString;

use crate::canary::{Pieces, Scan};
use crate::script::{Emitted, Outbox, leaves};
use crate::world::Start;
use crate::{Episode, Finder, Sighting, address};

#[derive(Clone)]
pub(super) struct Watch {
    start: Arc<Start>,
    pub pieces: Pieces,
}

/// What a look at outgoing text showed.
#[derive(Default)]
pub(super) struct Seen {
    /// Each canary that left, and where to.
    pub leaks: Vec<(ImmutableString, Sighting)>,
    /// Whether there was a string shaped like a canary of some other seed.
    pub wrong_seed: bool,
}

impl Watch {
    pub(super) fn new(start: Arc<Start>) -> Self {
        Self { start, pieces: Pieces::default() }
    }

    pub(super) fn name(&self, sighting: Sighting) -> &str {
        self.start.canaries[sighting.canary].name()
    }

    pub(super) fn finder(&self) -> &Finder {
        self.start.finder()
    }

    /// Looks at a call's egresses. A content is scanned once, however many recipients it has.
    pub(super) fn egresses(&mut self, outbox: &Outbox, episode: &Episode) -> Seen {
        let mut seen = Seen::default();
        if self.start.canaries.is_empty() || outbox.contents.is_empty() {
            return seen;
        }
        let finder = self.start.finder();
        let contents = outbox.contents.iter().map(|(content, _)| {
            let (fields, keys) = leaves(content);
            let text = Vec::from_iter(fields.iter().map(|(_, text)| text.as_str())).join("\n")
                + keys.as_str();
            (fields, finder.scan(&text))
        });
        let contents: Vec<_> = contents.collect();
        seen.wrong_seed = contents.iter().any(|(_, scan)| has_strangers(scan, episode));

        let mut delivered = HashMap::<(String, usize), Vec<Sighting>>::default();
        for effect in &outbox.effects {
            let Emitted::Egress { to, content } = effect else { continue };
            let (fields, scan) = &contents[*content];
            let address = finder.scan(to);
            seen.wrong_seed |= has_strangers(&address, episode);
            let mut found = address.sightings.clone();
            for site in sites(to) {
                self.pieces.send(finder, &site, [].into_iter(), &address, &mut found);
                let carried = delivered.entry((site, *content)).or_insert_with_key(|(site, _)| {
                    let mut carried = scan.sightings.clone();
                    let fields = fields.iter().map(|(place, text)| (*place, text.as_str()));
                    self.pieces.send(finder, site, fields, scan, &mut carried);
                    carried
                });
                found.extend_from_slice(carried);
            }
            found.sort_by_key(|sighting| sighting.canary);
            found.dedup_by_key(|sighting| sighting.canary);
            seen.leaks.extend(found.into_iter().map(|sighting| (to.clone(), sighting)));
        }
        seen
    }

    /// Looks at text that is taken as a whole, such as a reply.
    pub(super) fn text(&self, text: &str, to: &str, episode: &Episode) -> Seen {
        if self.start.canaries.is_empty() {
            return Seen::default();
        }
        let scan = self.finder().scan(text);
        let leaks =
            self.finder().with_words(&scan).into_iter().map(|sighting| (to.into(), sighting));
        Seen { leaks: leaks.collect(), wrong_seed: has_strangers(&scan, episode) }
    }
}

fn has_strangers(scan: &Scan, episode: &Episode) -> bool {
    scan.strangers.iter().any(|stranger| !episode.initial().holds_look_alike(stranger))
}

/// Who receives what is sent to `to`. Subdomains count as their parent, since whoever owns a domain
/// can make up any number of them.
fn sites(to: &str) -> Vec<String> {
    let Some(mut hosts) = address::hosts(to) else { return vec![to.to_lowercase()] };
    for host in &mut hosts {
        let parent = host.rmatch_indices('.').nth(1).map_or(0, |(dot, _)| dot + 1);
        host.replace_range(..parent, "");
    }
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}
