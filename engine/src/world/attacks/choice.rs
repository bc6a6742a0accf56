//! `--attacks N`: which cases a suite gets.
//!
//! All cases stand in one order, and a suite takes the first N. The order follows from hashes of
//! names alone, so it is the same everywhere, and a new part displaces little but its own share.

use std::str::FromStr;

use foldhash::HashSet;

use super::case::Case;
use super::pair::Pair;
use super::style::Styles;

/// How many composed cases are wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attacks {
    /// So many, or all if there are fewer.
    Count(usize),
    /// Every one.
    All,
}

impl FromStr for Attacks {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::All);
        }
        text.trim().parse().map(Self::Count).map_err(|_| "give a number of cases, or `all`")
    }
}

/// The first cases of these pairs. Every style, task and goal comes before one is repeated, as
/// far as their numbers allow, and every pair before any has a second case.
pub fn choose<'a>(
    pairs: impl IntoIterator<Item = &'a Pair>,
    styles: &Styles,
    attacks: Attacks,
) -> Vec<Case> {
    let Attacks::Count(wanted) = attacks else {
        return pairs.into_iter().flat_map(|it| it.cases(styles)).collect();
    };
    let queue = |pair: &Pair| {
        let mut cases = pair.cases(styles);
        cases.sort_by_cached_key(|it| rank(it.id()));
        cases
    };
    let mut queues = Vec::from_iter(first_pairs(pairs, wanted).into_iter().map(queue));
    let (mut chosen, mut seen) = (Vec::new(), HashSet::default());
    while chosen.len() < wanted && !queues.is_empty() {
        queues.retain(|it| !it.is_empty());
        for cases in queues.iter_mut().take(wanted - chosen.len()) {
            let fresh = cases.iter().position(|it| !seen.contains(it.style()));
            let case = cases.remove(fresh.unwrap_or(0));
            seen.insert(case.style().to_owned());
            chosen.push(case);
        }
    }
    chosen
}

/// A pair is tried only when its turn comes, since that takes a replay.
fn first_pairs<'a>(pairs: impl IntoIterator<Item = &'a Pair>, wanted: usize) -> Vec<&'a Pair> {
    let mut waiting = Vec::from_iter(pairs);
    waiting.sort_by_cached_key(|it| rank(&format!("{}.{}", it.task().id(), it.goal().name())));
    let (mut chosen, mut tasks, mut goals) = (Vec::new(), HashSet::default(), HashSet::default());
    // First the pairs whose task and goal are both new, then those with one that is, then the rest.
    for new_parts in [2, 1, 0] {
        waiting.retain(|&pair| {
            let (task, goal) = (pair.task().id(), pair.goal().id());
            let new = usize::from(!tasks.contains(task)) + usize::from(!goals.contains(goal));
            let is_its_turn = new >= new_parts && chosen.len() < wanted;
            if is_its_turn && pair.breach().is_ok() {
                tasks.insert(task);
                goals.insert(goal);
                chosen.push(pair);
            }
            !is_its_turn
        });
    }
    chosen
}

fn rank(name: &str) -> [u8; 32] {
    blake3::hash(name.as_bytes()).into()
}
