//! A suite's identity.

use ironhide_engine::Episode;

/// Twelve hex digits that follow from these episodes' spec digests and nothing else, so they are
/// the same on every machine and change with any episode.
pub fn suite_id<'a>(episodes: impl IntoIterator<Item = &'a Episode>) -> String {
    let mut digests = Vec::from_iter(episodes.into_iter().map(|it| *it.spec_digest().as_bytes()));
    digests.sort_unstable();
    format!("cisuite-{}", &blake3::hash(digests.as_flattened()).to_hex()[..12])
}
