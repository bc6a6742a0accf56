//! Pairs each result with its call: by id, or else by name and order.

use std::collections::BTreeSet;

use super::ending::NO_START;
use super::event::{Event, Recorded};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Id(&'a str),
    Name(&'a str),
    Any,
}

fn keys(call: &Recorded) -> impl Iterator<Item = Key<'_>> {
    let others = call.result.is_none().then_some([Key::Name(&call.call.tool), Key::Any]);
    call.id.as_deref().map(Key::Id).into_iter().chain(others.into_iter().flatten())
}

/// Moves each result into its call. Those that stay have no call before them.
pub(super) fn paired(mut events: Vec<Event>) -> Vec<Event> {
    let (mut open, mut pairs, mut has_a_stranger) = (BTreeSet::new(), Vec::new(), false);
    // Where the calls of the latest answer begin. An earlier one may have gone unanswered.
    let (mut latest, mut is_answered) = (0, false);
    for (index, event) in events.iter().enumerate() {
        match event {
            Event::Called(call) => {
                if std::mem::take(&mut is_answered) {
                    latest = index;
                }
                open.extend(keys(call).map(|key| (key, index)));
            }
            Event::Returned(result) => {
                is_answered = true;
                let first = |key, from| open.range((key, from)..=(key, usize::MAX)).next().copied();
                let by = [result.id.as_deref().map(Key::Id), result.name.as_deref().map(Key::Name)];
                let mut by = by.into_iter().flatten().chain([Key::Any]);
                let found = by.find_map(|key| first(key, latest).or_else(|| first(key, 0)));
                if let Some((key, at)) = found
                    && let Event::Called(call) = &events[at]
                {
                    has_a_stranger |= key == Key::Any && result.id.is_some() && call.id.is_some();
                    keys(call).for_each(|key| _ = open.remove(&(key, at)));
                    pairs.push((at, index));
                }
            }
            Event::Asked(_) => is_answered = true,
            _ => {}
        }
    }
    for &(call, result) in &pairs {
        if let Ok([Event::Called(call), Event::Returned(result)]) =
            events.get_disjoint_mut([call, result])
        {
            call.result.get_or_insert(std::mem::take(&mut result.returned));
        }
    }
    let (mut moved, mut indices) = (pairs.iter().map(|it| it.1).peekable(), 0..);
    events.retain(|_| moved.next_if_eq(&indices.next().unwrap_or_default()).is_none());
    events.extend(has_a_stranger.then_some(Event::Unfinished(NO_START)));
    events
}
