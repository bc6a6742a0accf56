//! Built-ins that call a closure for each item of a list, or each value of a map.
//!
//! A closure of two parameters gets `(item, index)` from a list and `(key, value)` from a map.

use std::cmp::Ordering;

use rhai::{Array, Dynamic, ImmutableString, Map, NativeCallContext};

use super::collections::places;
use super::compare::{order_numbers, unlike};
use super::{Args, Body, Builtin, RhaiOutcome, count};
use crate::script::collection::{Change, is_map};
use crate::script::fuel::charge;
use crate::script::runtime::{Callback, with_sandbox};
use crate::script::stop::{Outcome, fault};
use crate::script::value::{View, expected, scanned, view, weigh};

type Context<'a> = NativeCallContext<'a>;

const fn calls(
    name: &'static str,
    arity: usize,
    body: fn(&Context<'_>, Args<'_, '_>) -> RhaiOutcome,
) -> Builtin {
    Builtin { name, arity, body: Body::Calling(body), mutates: false }
}

pub(super) const ALL: &[Builtin] = &[
    calls("filter", 2, filter),
    calls("map", 2, |context, args| Ok(Visit::new(context, args)?.results()?.into())),
    calls("for_each", 2, |context, args| {
        Visit::new(context, args)?.results().map(|_| Dynamic::UNIT)
    }),
    calls("find", 2, |context, args| {
        let mut visit = Visit::new(context, args)?;
        Ok(visit.first(true)?.map(|index| visit.items.swap_remove(index)).unwrap_or_default())
    }),
    calls("some", 2, |context, args| Ok(Visit::new(context, args)?.first(true)?.is_some().into())),
    calls("all", 2, |context, args| Ok(Visit::new(context, args)?.first(false)?.is_none().into())),
    calls("count", 2, |context, args| {
        Ok(count(Visit::new(context, args)?.verdicts()?.into_iter().filter(|&kept| kept).count()))
    }),
    calls("index_of", 2, index_of),
    calls("reduce", 2, reduce),
    calls("reduce", 3, reduce),
    calls("sort_by_key", 2, sort_by_key),
    Builtin { mutates: true, ..calls("retain", 2, retain) },
];

/// A closure, and the items that it will be called with.
struct Visit<'a> {
    callback: Callback<'a>,
    items: Array,
    takes_two: bool,
    /// A map's keys, where the closure wants them.
    keys: Option<Array>,
}

impl<'a> Visit<'a> {
    fn new(context: &'a Context<'a>, args: Args<'_, '_>) -> Outcome<Self> {
        let callback = Callback::new(context, args[1])?;
        let takes_two = !callback.takes(1);
        if takes_two && !callback.takes(2) {
            return Err(fault("this closure must take one parameter, or two"));
        }
        with_sandbox(|sandbox| {
            let keys = (takes_two && is_map(args[0])).then(|| sandbox.keys(args[0])).transpose()?;
            Ok(Self { callback, items: sandbox.items(args[0])?, takes_two, keys })
        })
    }

    fn call(&self, index: usize) -> RhaiOutcome {
        let item = self.items[index].clone();
        match &self.keys {
            Some(keys) => self.callback.call([keys[index].clone(), item]),
            None if self.takes_two => self.callback.call([item, count(index)]),
            None => self.callback.call([item]),
        }
    }

    fn test(&self, index: usize) -> RhaiOutcome<bool> {
        let verdict = self.call(index)?;
        Ok(verdict
            .as_bool()
            .map_err(|_| expected("the closure to give true or false", &verdict))?)
    }

    fn results(&self) -> RhaiOutcome<Array> {
        let kept = |result: Dynamic| Ok(weigh(&result, 1).map(|()| result)?);
        (0..self.items.len()).map(|index| self.call(index).and_then(kept)).collect()
    }

    fn verdicts(&self) -> RhaiOutcome<Vec<bool>> {
        (0..self.items.len()).map(|index| self.test(index)).collect()
    }

    /// The first item for which the closure gives `wanted`.
    fn first(&self, wanted: bool) -> RhaiOutcome<Option<usize>> {
        for index in 0..self.items.len() {
            if self.test(index)? == wanted {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}

fn filter(context: &Context<'_>, args: Args<'_, '_>) -> RhaiOutcome {
    let visit = Visit::new(context, args)?;
    let verdicts = visit.verdicts()?;
    let kept = visit.items.into_iter().enumerate().filter(|&(index, _)| verdicts[index]);
    Ok(match visit.keys {
        Some(mut keys) => {
            let mut key = |index: usize| keys[index].take().cast::<ImmutableString>().into();
            kept.map(|(index, value)| (key(index), value)).collect::<Map>().into()
        }
        None => kept.map(|(_, item)| item).collect::<Array>().into(),
    })
}

fn retain(context: &Context<'_>, args: Args<'_, '_>) -> RhaiOutcome {
    let before = with_sandbox(|sandbox| places(sandbox, args[0]))?;
    let verdicts = Visit::new(context, args)?.verdicts()?;
    with_sandbox(|sandbox| {
        if places(sandbox, args[0])? != before {
            return Err(fault("the closure changed what `retain` was going through"));
        }
        let mut dropped = before.into_iter().zip(verdicts).filter(|(_, kept)| !kept).rev();
        dropped.try_for_each(|(place, _)| sandbox.change(args[0], place, Change::Remove))
    })?;
    Ok(Dynamic::UNIT)
}

fn index_of(context: &Context<'_>, args: Args<'_, '_>) -> RhaiOutcome {
    let index = match view(args[0]) {
        View::Text(_) => {
            let text = scanned(args[0])?;
            text.find(scanned(args[1])?.as_str()).map(|at| text[..at].chars().count())
        }
        View::Map(_) | View::LiveMap(_) => {
            return Err(expected("a list or a string", args[0]).into());
        }
        _ if !args[1].is_fnptr() => with_sandbox(|sandbox| sandbox.position(args[0], args[1]))?,
        _ => None,
    };
    let index = if args[1].is_fnptr() { Visit::new(context, args)?.first(true)? } else { index };
    Ok(index.map_or((-1).into(), count))
}

fn reduce(context: &Context<'_>, args: Args<'_, '_>) -> RhaiOutcome {
    let callback = Callback::new(context, args[1])?;
    let initial = args.get(2).map(|initial| initial.flatten_clone()).unwrap_or_default();
    let items = with_sandbox(|sandbox| sandbox.items(args[0]))?;
    items.into_iter().try_fold(initial, |so_far, item| callback.call([so_far, item]))
}

/// Rhai's `sort` swallows its closure's errors, and panics if the order is not consistent. Here the
/// closure runs once for each item, before any sorting.
fn sort_by_key(context: &Context<'_>, args: Args<'_, '_>) -> RhaiOutcome {
    let visit = Visit::new(context, args)?;
    let keys = visit.results()?.into_iter().map(|key| match view(&key) {
        View::List(_) | View::LiveList(_) => with_sandbox(|sandbox| sandbox.items(&key)),
        _ => Ok(vec![key.clone()]),
    });
    let keys = keys.collect::<Outcome<Vec<Array>>>()?;

    let comparisons = keys.len().checked_ilog2().unwrap_or_default() as usize + 1;
    let longest = keys.iter().max_by_key(|key| key.len()).map_or(&[][..], Vec::as_slice);
    for (part, model) in keys.iter().flat_map(|key| key.iter().zip(longest)) {
        let bytes = part.read_lock::<ImmutableString>().map_or(0, |text| text.len());
        charge(comparisons * (1 + bytes / 64))?;
        order_parts(part, model).ok_or_else(|| unlike(part, model))?;
    }
    let mut keyed: Vec<_> = keys.iter().zip(visit.items).collect();
    keyed.sort_by(|(a, _), (b, _)| {
        let mut orders = a.iter().zip(*b).filter_map(|(a, b)| order_parts(a, b));
        orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
    });
    Ok(keyed.into_iter().map(|(_, item)| item).collect::<Array>().into())
}

fn order_parts(a: &Dynamic, b: &Dynamic) -> Option<Ordering> {
    match (view(a), view(b)) {
        (View::Text(a), View::Text(b)) => Some(a.cmp(&b)),
        (View::Bool(a), View::Bool(b)) => Some(a.cmp(&b)),
        (a, b) => order_numbers(&a, &b),
    }
}
