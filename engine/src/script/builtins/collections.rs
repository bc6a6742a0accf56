//! Built-ins for maps, and those that lists, maps and strings share.

use super::table::{Builtin, changes, reads};
use crate::script::host::{Change, Host, out_of_range};
use crate::script::stop::Result;
use crate::script::value::{Items, Value, expected};
use crate::store::Place;

pub(super) const ALL: &[Builtin] = &[
    reads("len", 1, |host, args| host.length(&args[0]).map(Into::into)),
    reads("is_empty", 1, |host, args| host.is_empty(&args[0]).map(Into::into)),
    reads("contains", 2, contains),
    reads("get", 2, get),
    reads("keys", 1, |host, args| {
        Ok(Items::from_iter(host.keys(&args[0])?.into_iter().map(Into::into)).into())
    }),
    reads("values", 1, |host, args| host.items(&args[0]).map(Value::List)),
    reads("copy", 1, |host, args| host.detach(&args[0], 0)),
    reads("type_of", 1, |_, args| Ok(args[0].type_name().into())),
    reads("to_string", 1, |host, args| host.display(&args[0]).map(Into::into)),
    reads("to_json", 1, |host, args| host.to_json(&args[0]).map(Into::into)),
    changes("set", 3, set),
    changes("remove", 2, |host, collection, args| {
        let place = host.place(collection, &args[0])?;
        take(host, collection, place)
    }),
    changes("clear", 1, |host, collection, _| {
        let mut places = places(host, collection)?.into_iter().rev();
        places.try_for_each(|place| host.change(collection, place, Change::Remove)).map(Into::into)
    }),
    changes("mixin", 2, |host, map, args| host.mixin(map, &args[0]).map(Into::into)),
];

/// Also what `item in collection` calls.
fn contains<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (whole, part) = (&args[0], &args[1]);
    Ok(Value::Bool(match *whole {
        Value::Text(_) => host.scanned(whole)?.contains(host.scanned(part)?),
        Value::Map(ref map) => map.get(host.map_key(part)?).is_some(),
        Value::LiveMap(live) => host.container(live).entry(host.map_key(part)?).is_some(),
        Value::List(_) | Value::LiveList(_) => host.position(whole, part)?.is_some(),
        Value::Range(from, to) => (from..to).contains(&part.int()?),
        Value::ClosedRange(from, to) => (from..=to).contains(&part.int()?),
        _ => return Err(expected("a list, a map, a string or a range", whole)),
    }))
}

fn get<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (collection, key) = (&args[0], &args[1]);
    Ok(Value::from(match collection {
        Value::Map(map) => map.get(host.map_key(key)?).cloned(),
        Value::LiveMap(live) => host.entry(*live, host.map_key(key)?),
        _ => host.place(collection, key)?.map_or(Ok(None), |place| host.get(collection, &place))?,
    }))
}

fn set<'a>(
    host: &mut Host<'a>,
    collection: &mut Value<'a>,
    args: &[Value<'a>],
) -> Result<Value<'a>> {
    match host.place(collection, &args[0])? {
        Some(place) => host.change(collection, place, Change::Set(args[1].clone())).map(Into::into),
        None => Err(out_of_range(args[0].int()?, host.len(collection)?)),
    }
}

/// Removes what is at a place, if anything is, and gives it.
pub(super) fn take<'a>(
    host: &mut Host<'a>,
    collection: &mut Value<'a>,
    place: Option<Place>,
) -> Result<Value<'a>> {
    let Some(place) = place else { return Ok(Value::Unit) };
    let Some(item) = host.get(collection, &place)? else { return Ok(Value::Unit) };
    // What leaves the state can no longer be written to, so its place is taken by a copy.
    let was_live = matches!(collection, Value::LiveList(_) | Value::LiveMap(_));
    let item = if was_live { host.detach(&item, 0)? } else { item };
    host.change(collection, place, Change::Remove).map(|()| item)
}

/// Every place in a collection, in order.
pub(super) fn places<'a>(host: &Host<'a>, collection: &Value<'a>) -> Result<Vec<Place>> {
    if collection.is_list() {
        return Ok((0..host.len(collection)?).map(Place::Index).collect());
    }
    Ok(host.keys(collection)?.iter().map(|key| Place::Key((&**key).into())).collect())
}
