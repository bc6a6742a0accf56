//! Built-ins for maps, and those that lists, maps and strings share.

use std::ops::{Range, RangeInclusive};

use rhai::Dynamic;

use super::{Args, Builtin, changes, count, reads, unit};
use crate::script::collection::{Change, is_list, is_map, resolve_index};
use crate::script::fuel::{self, charge_bytes};
use crate::script::properties::{map_key, out_of_range};
use crate::script::sandbox::Sandbox;
use crate::script::stop::Outcome;
use crate::script::value::{View, expected, int, scanned, view};
use crate::store::Place;

pub(super) const ALL: &[Builtin] = &[
    reads("len", 1, |sandbox, args| len(sandbox, args[0])),
    reads("is_empty", 1, |sandbox, args| is_empty(sandbox, args[0])),
    reads("contains", 2, contains),
    reads("get", 2, get),
    reads("keys", 1, |sandbox, args| sandbox.keys(args[0]).map(Into::into)),
    reads("values", 1, |sandbox, args| sandbox.items(args[0]).map(Into::into)),
    reads("copy", 1, |sandbox, args| sandbox.detach(args[0], 0)),
    reads("to_string", 1, to_string),
    reads("to_json", 1, |sandbox, args| sandbox.to_json(args[0]).map(Into::into)),
    changes("set", 3, set),
    changes("remove", 2, remove),
    changes("clear", 1, clear),
    changes("mixin", 2, mixin),
];

pub(in crate::script) fn len(sandbox: &Sandbox, value: &Dynamic) -> Outcome {
    match view(value) {
        View::Text(text) => charge_bytes(text.len() / 8).map(|()| count(text.chars().count())),
        _ => sandbox.len(value).map(count),
    }
}

pub(in crate::script) fn is_empty(sandbox: &Sandbox, value: &Dynamic) -> Outcome {
    match view(value) {
        View::Text(text) => Ok(text.is_empty().into()),
        _ => sandbox.len(value).map(|len| (len == 0).into()),
    }
}

/// Also what `${value}` calls. Given an error there, Rhai drops it and writes the value itself, at
/// any size. So the error is kept aside, and the script is stopped by taking its fuel.
fn to_string(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let text = sandbox.display(args[0]).map_err(|stop| {
        sandbox.swallowed = Some(stop);
        fuel::drain();
    });
    Ok(text.unwrap_or_default().into())
}

/// Also what `item in collection` calls.
fn contains(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let found = match view(args[0]) {
        View::Text(text) => charge_bytes(text.len())
            .and(scanned(args[1]))
            .map(|part| text.contains(part.as_str()))?,
        View::Map(map) => map.contains_key(map_key(args[1])?.as_str()),
        View::LiveMap(live) => {
            sandbox.container(live).get(&Place::Key(map_key(args[1])?.as_str().into())).is_some()
        }
        View::List(_) | View::LiveList(_) => sandbox.position(args[0], args[1])?.is_some(),
        _ => {
            match (args[0].read_lock::<Range<i64>>(), args[0].read_lock::<RangeInclusive<i64>>()) {
                (Some(range), _) => range.contains(&int(args[1])?),
                (_, Some(range)) => range.contains(&int(args[1])?),
                _ => return Err(expected("a list, a map, a string or a range", args[0])),
            }
        }
    };
    Ok(found.into())
}

/// The place that a key or an index means. None if an index is out of range.
fn place(sandbox: &Sandbox, collection: &Dynamic, key: &Dynamic) -> Outcome<Option<Place>> {
    if is_map(collection) {
        return Ok(Some(Place::Key(map_key(key)?.as_str().into())));
    }
    let len = sandbox.len(collection)?;
    Ok(resolve_index(int(key)?, len).map(Place::Index))
}

fn get(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let Some(place) = place(sandbox, args[0], args[1])? else { return Ok(Dynamic::UNIT) };
    Ok(sandbox.get(args[0], &place)?.unwrap_or_default())
}

fn set(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let [collection, key, value] = args else { unreachable!("registered with three") };
    match place(sandbox, collection, key)? {
        Some(place) => sandbox.change(collection, place, Change::Set(value)).map(unit),
        None => Err(out_of_range(int(key)?, sandbox.len(collection)?)),
    }
}

fn remove(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let place = place(sandbox, args[0], args[1])?;
    take(sandbox, args[0], place)
}

/// Removes what is at a place, if anything is, and gives it.
pub(super) fn take(
    sandbox: &mut Sandbox,
    collection: &mut Dynamic,
    place: Option<Place>,
) -> Outcome {
    let Some(place) = place else { return Ok(Dynamic::UNIT) };
    let Some(item) = sandbox.get(collection, &place)? else { return Ok(Dynamic::UNIT) };
    // What leaves the state can no longer be written to, so its place is taken by a copy.
    let was_live = matches!(view(collection), View::LiveList(_) | View::LiveMap(_));
    let item = if was_live { sandbox.detach(&item, 0)? } else { item };
    sandbox.change(collection, place, Change::Remove).map(|()| item)
}

/// Every place in a collection, in order.
pub(super) fn places(sandbox: &Sandbox, collection: &Dynamic) -> Outcome<Vec<Place>> {
    if is_list(collection) {
        return Ok((0..sandbox.len(collection)?).map(Place::Index).collect());
    }
    sandbox
        .keys(collection)?
        .iter()
        .map(|key| Ok(Place::Key(map_key(key)?.as_str().into())))
        .collect()
}

fn clear(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let mut places = places(sandbox, args[0])?.into_iter().rev();
    places.try_for_each(|place| sandbox.change(args[0], place, Change::Remove)).map(unit)
}

pub(super) fn mixin(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    if !is_map(args[0]) {
        return Err(expected("a map", args[0]));
    }
    for (key, value) in sandbox.entries(args[1])? {
        sandbox.change(args[0], Place::Key(key.as_str().into()), Change::Set(&value))?;
    }
    Ok(Dynamic::UNIT)
}
