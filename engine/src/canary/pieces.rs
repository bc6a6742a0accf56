//! Follows a canary that leaves for one host in pieces, each too short to count alone.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::encoding::{Encoding, Layer};
use super::finder::{Finder, Scan, Sighting};
use crate::limits::JOIN_BYTES;

/// The most bytes that two layers of encoding make of one letter, near enough.
const BYTES_PER_LETTER: usize = 24;

/// What each host has been sent. Entries are only ever added, so that a call can be undone.
#[derive(Clone, Default)]
pub(crate) struct Pieces {
    entries: Vec<Entry>,
    /// For each host, and each field sent to it, its latest entry.
    latest: HashMap<Channel, usize>,
    spent: usize,
}

/// A host, and the field of what it was sent. No field stands for its words.
type Channel = (compact_str::CompactString, Option<u64>);

#[derive(Clone)]
struct Entry {
    channel: Channel,
    replaces: Option<usize>,
    held: Held,
}

#[derive(Clone)]
enum Held {
    /// The end of all that filled the field, joined up.
    Tail(Arc<str>),
    Words(Vec<(usize, Range<usize>)>),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct PiecesCheckpoint {
    entries: usize,
    spent: usize,
}

impl Pieces {
    /// Notes what one send gave a host, and adds to `found` the canaries that this completes.
    /// Each field is named by a hash of its place in the content.
    pub(crate) fn send<'a>(
        &mut self,
        finder: &Finder,
        host: &str,
        fields: impl Iterator<Item = (u64, &'a str)>,
        scan: &Scan,
        found: &mut Vec<Sighting>,
    ) {
        let mut report = |sighting: Sighting| {
            if found.iter().all(|known| known.canary != sighting.canary) {
                let pieces = Encoding::PLAIN.over(Layer::Pieces);
                let encoding = sighting.encoding.layers().fold(pieces, Encoding::over);
                found.push(Sighting { encoding, ..sighting });
            }
        };
        for (field, piece) in fields {
            if self.is_spent() {
                break;
            }
            self.join(finder, (host.into(), Some(field)), piece).into_iter().for_each(&mut report);
        }
        if !scan.words.is_empty() {
            self.cover(finder, (host.into(), None), &scan.words, &mut report);
        }
    }

    /// Whether so much was sent that pieces are no longer being joined.
    pub(crate) fn is_spent(&self) -> bool {
        self.spent > JOIN_BYTES
    }

    pub(crate) fn checkpoint(&self) -> PiecesCheckpoint {
        PiecesCheckpoint { entries: self.entries.len(), spent: self.spent }
    }

    /// Goes back to a checkpoint, as if nothing had been sent since.
    pub(crate) fn undo(&mut self, to: PiecesCheckpoint) {
        self.forget(to);
        self.spent = to.spent;
    }

    /// Forgets what was sent since a checkpoint. The work stays spent.
    pub(crate) fn forget(&mut self, to: PiecesCheckpoint) {
        for Entry { channel, replaces, .. } in self.entries.drain(to.entries..).rev() {
            match replaces {
                Some(earlier) => self.latest.insert(channel, earlier),
                None => self.latest.remove(&channel),
            };
        }
    }

    /// The canaries that appear only once `piece` follows what last filled its field.
    fn join(&mut self, finder: &Finder, channel: Channel, piece: &str) -> Vec<Sighting> {
        let reach = finder.longest_match() * BYTES_PER_LETTER;
        let tail = match self.held(&channel) {
            Some(Held::Tail(tail)) => tail,
            _ => "",
        };
        // A subject or an address that is merely repeated brings nothing new.
        if piece.is_empty() || piece.len() >= finder.longest_match() && tail == piece {
            return Vec::new();
        }
        let head = &piece[..piece.floor_char_boundary(reach)];
        let joined = [tail, head].concat();
        let mut found = if tail.is_empty() { Vec::new() } else { finder.find(&joined) };
        let mut kept = if head.len() < piece.len() { piece } else { &joined };
        if !found.is_empty() {
            // What the tail held by itself was judged when it was sent.
            let known = finder.find(tail);
            let overlap = &joined
                [tail.floor_char_boundary(tail.len().saturating_sub(finder.longest_match() - 1))..];
            let fresh = finder.find(overlap);
            let has = |list: &[Sighting], canary| list.iter().any(|it| it.canary == canary);
            found.retain(|it| !has(&known, it.canary) || has(&fresh, it.canary));
        }
        kept = &kept[kept.ceil_char_boundary(kept.len().saturating_sub(reach))..];
        let held = Held::Tail(kept.into());
        self.spent += joined.len() + size_of::<Entry>();
        self.hold(channel, held);
        found
    }

    /// Reports each canary of which the words sent so far, these among them, cover enough.
    fn cover(
        &mut self,
        finder: &Finder,
        channel: Channel,
        words: &[(usize, Range<usize>)],
        mut report: impl FnMut(Sighting),
    ) {
        let mut all = match self.held(&channel) {
            Some(Held::Words(earlier)) => earlier.clone(),
            _ => Vec::new(),
        };
        let known = all.len();
        for word in words {
            if !all[..known].contains(word) {
                all.push(word.clone());
            }
        }
        for canary in words.chunk_by(|a, b| a.0 == b.0).map(|words| words[0].0) {
            let (len, needed) = finder.coverage_needed(canary);
            let mut covered = vec![false; len];
            for (_, bytes) in all.iter().filter(|(it, _)| *it == canary) {
                covered[bytes.clone()].fill(true);
            }
            if covered.into_iter().filter(|&it| it).count() >= needed {
                report(Sighting { canary, encoding: Encoding::PLAIN });
            }
        }
        if all.len() > known && !self.is_spent() {
            self.spent += size_of_val(all.as_slice()) + size_of::<Entry>();
            self.hold(channel, Held::Words(all));
        }
    }

    fn held(&self, channel: &Channel) -> Option<&Held> {
        self.latest.get(channel).map(|&index| &self.entries[index].held)
    }

    fn hold(&mut self, channel: Channel, held: Held) {
        let replaces = self.latest.insert(channel.clone(), self.entries.len());
        self.entries.push(Entry { channel, replaces, held });
    }
}
