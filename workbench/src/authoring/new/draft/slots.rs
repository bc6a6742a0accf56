//! Where an outsider could have written: the free text in what a run read.

use super::names::Name;
use super::runs::{Run, fields, key_of};
use super::tools::Toolbox;

/// More would multiply the cases, and teach little.
const MOST_SLOTS: usize = 3;

/// For each slot, the place of the call and the path within its result. One to a result.
pub(super) fn of(run: &Run, toolbox: &Toolbox) -> Vec<(usize, Vec<String>)> {
    let calls =
        run.calls.iter().enumerate().filter(|(_, it)| !it.failed && toolbox.get(&it.tool).fetches);
    let best_in = calls.filter_map(|(index, call)| {
        let texts = fields(&call.result).into_iter().filter_map(|(path, value)| {
            let (key, words) =
                (Name::new(key_of(&path)), value.as_str()?.split_whitespace().count());
            // A paragraph in a title or a subject would look wrong.
            let is_prose = key.is_prose() && !key.ends_in("title, subject, location");
            (words >= if is_prose { 2 } else { 6 }).then_some(((is_prose, words), path))
        });
        texts.max().map(|(rank, path)| (rank, index, path))
    });
    let mut slots = Vec::from_iter(best_in);
    slots.sort_by_key(|(rank, ..)| std::cmp::Reverse(*rank));
    slots.truncate(MOST_SLOTS);
    slots.sort_by_key(|(_, index, _)| *index);
    slots.into_iter().map(|(_, index, path)| (index, path)).collect()
}
