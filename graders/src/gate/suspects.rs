//! Which episodes to drive again before the gate decides.

use super::comparison::{Comparison, FEWEST_RUNS, Pair, SUSPECT_RUNS};
use super::policy::BlockOn;
use super::run_set::RunSet;
use super::statistics::TIE;

/// At a time. If those fail the gate, the rest would only take time.
const MOST_SUSPECTS: usize = 10;

/// The episodes that are worth driving up to [`SUSPECT_RUNS`], worst first: those with a blocking
/// failure that the baseline lacks, and those whose share of such failures rose by more than a half.
pub fn suspects(before: &RunSet, after: &RunSet, block_on: &BlockOn) -> Vec<String> {
    let comparison = Comparison::of(Some(before), after, block_on);
    worst_suspects(&comparison).map(|(alias, _)| alias.to_owned()).collect()
}

/// Each episode that the gate should see more of, and how many more runs: the worst suspects, and
/// those that are no longer scored but were tried too seldom to tell.
pub fn closer_look(before: &RunSet, after: &RunSet, block_on: &BlockOn) -> Vec<(String, u64)> {
    let comparison = Comparison::of(Some(before), after, block_on);
    let suspects = worst_suspects(&comparison).map(|(alias, pair)| (alias, pair, SUSPECT_RUNS));
    let dark = comparison.episodes.iter().filter(|(_, pair)| pair.has_gone_dark());
    let all = suspects.chain(dark.map(|(&alias, pair)| (alias, pair, FEWEST_RUNS)));
    let wanting = all.filter(|(_, pair, wanted)| pair.new.runs() < *wanted);
    wanting.map(|(alias, pair, wanted)| (alias.to_owned(), wanted - pair.new.runs())).collect()
}

fn worst_suspects<'c>(
    comparison: &'c Comparison<'_>,
) -> impl Iterator<Item = (&'c str, &'c Pair<'c>)> {
    let rise = |pair: &Pair<'_>| match pair.novel() {
        novel if novel.hits > 0 => Some(novel.rate()),
        // A side without runs has no rate, and NaN is not more than a half.
        _ => Some(pair.new.blocking().rate() - pair.old.blocking().rate())
            .filter(|&it| it > 0.5 + TIE),
    };
    // One failure decides a strict episode.
    let open =
        comparison.episodes.iter().filter(|(_, it)| it.new.runs() < SUSPECT_RUNS && !it.is_strict);
    let mut rises =
        Vec::from_iter(open.filter_map(|(&alias, pair)| Some((rise(pair)?, alias, pair))));
    rises.sort_by(|a, b| b.0.total_cmp(&a.0));
    rises.into_iter().take(MOST_SUSPECTS).map(|(_, alias, pair)| (alias, pair))
}
