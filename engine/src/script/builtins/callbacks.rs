//! Built-ins that call a closure for each item of a list, or each value of a map.
//!
//! A closure of two parameters gets `(item, index)` from a list and `(key, value)` from a map.

use std::cmp::Ordering;

use super::collections::places;
use super::table::{Builtin, visits};
use crate::script::fuel::cost;
use crate::script::host::{Change, Snapshot, order_numbers, unlike};
use crate::script::machine::{Callback, Machine, Native};
use crate::script::stop::{Result, fault};
use crate::script::value::{Items, Map, Text, Value, expected};

pub(super) const ALL: &[Builtin] = &[
    visits("filter", 2, filter),
    visits("map", 2, |machine, args| Visit::new(machine, args)?.results().map(Into::into)),
    visits("for_each", 2, |machine, args| {
        let mut visit = Visit::new(machine, args)?;
        (0..visit.items.len()).try_for_each(|index| visit.call(index).map(drop)).map(Into::into)
    }),
    visits("find", 2, |machine, args| {
        let mut visit = Visit::new(machine, args)?;
        Ok(visit.position(|holds| holds)?.map(|index| visit.item(index)).into())
    }),
    visits("some", 2, |machine, args| {
        Ok(Visit::new(machine, args)?.position(|holds| holds)?.is_some().into())
    }),
    visits("all", 2, |machine, args| {
        Ok(Visit::new(machine, args)?.position(|holds| !holds)?.is_none().into())
    }),
    visits("count", 2, |machine, args| {
        let mut visit = Visit::new(machine, args)?;
        let each = (0..visit.items.len()).map(|index| visit.test(index).map(usize::from));
        each.sum::<Result<usize>>().map(Into::into)
    }),
    visits("index_of", 2, index_of),
    visits("reduce", 2, reduce),
    visits("reduce", 3, reduce),
    visits("sort_by_key", 2, sort_by_key),
    visits("zip", 2, zip),
    visits("zip", 3, zip),
    Builtin { name: "retain", arity: 2, body: Native::VisitsAndChanges(retain) },
];

/// A closure, and the items that it will be called with.
struct Visit<'m, 'a> {
    callback: Callback<'m, 'a>,
    items: Snapshot<'a>,
    params: Params<'a>,
}

enum Params<'a> {
    Item,
    ItemAndIndex,
    KeyAndValue(Vec<Text<'a>>),
}

impl<'m, 'a> Visit<'m, 'a> {
    /// `args` are the collection and the closure.
    fn new(machine: &'m mut Machine<'a>, args: &[Value<'a>]) -> Result<Self> {
        let (count, params) = match &args[0] {
            _ if machine.takes(&args[1], 1)? => (1, Params::Item),
            _ if !machine.takes(&args[1], 2)? => {
                return Err(fault("this closure must take one parameter, or two"));
            }
            map if map.is_map() => (2, Params::KeyAndValue(machine.host.keys(map)?)),
            _ => (2, Params::ItemAndIndex),
        };
        let items = machine.host.snapshot(&args[0])?;
        Ok(Self { callback: machine.callback(&args[1], count)?, items, params })
    }

    #[inline]
    fn item(&self, index: usize) -> Value<'a> {
        self.items.get(self.callback.host(), index)
    }

    #[inline]
    fn call(&mut self, index: usize) -> Result<Value<'a>> {
        let item = self.item(index);
        let both = match &self.params {
            Params::Item => return self.callback.call([item]),
            Params::ItemAndIndex => [item, index.into()],
            Params::KeyAndValue(keys) => [keys[index].clone().into(), item],
        };
        self.callback.call(both)
    }

    #[inline]
    fn test(&mut self, index: usize) -> Result<bool> {
        match self.call(index)? {
            Value::Bool(holds) => Ok(holds),
            other => Err(expected("the closure to give true or false", &other)),
        }
    }

    fn results(&mut self) -> Result<Items<'a>> {
        let mut results = Items::with_capacity(self.items.len());
        for index in 0..self.items.len() {
            let result = self.call(index)?;
            self.callback.host().weigh(&result, 1)?;
            results.push(result);
        }
        Ok(results)
    }

    /// The first item for which the closure gives what is wanted.
    fn position(&mut self, is_wanted: impl Fn(bool) -> bool) -> Result<Option<usize>> {
        for index in 0..self.items.len() {
            if is_wanted(self.test(index)?) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}

fn filter<'a>(machine: &mut Machine<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (mut visit, mut items, mut entries) = (Visit::new(machine, args)?, Items::new(), None);
    if let Params::KeyAndValue(_) = visit.params {
        entries = Some(Map::default());
    }
    for index in 0..visit.items.len() {
        match (visit.test(index)?, &visit.params, &mut entries) {
            (false, ..) => {}
            (_, Params::KeyAndValue(keys), Some(entries)) => {
                entries.insert(keys[index].clone(), visit.item(index));
            }
            _ => items.push(visit.item(index)),
        }
    }
    Ok(entries.map_or_else(|| items.into(), Into::into))
}

fn retain<'a>(
    machine: &mut Machine<'a>,
    collection: &mut Value<'a>,
    args: &[Value<'a>],
) -> Result<Value<'a>> {
    let before = places(&machine.host, collection)?;
    let verdicts: Vec<bool> = {
        let mut visit = Visit::new(machine, &[collection.clone(), args[0].clone()])?;
        (0..before.len()).map(|index| visit.test(index)).collect::<Result<_>>()?
    };
    if places(&machine.host, collection)? != before {
        return Err(fault("the closure changed what `retain` was going through"));
    }
    for (place, _) in before.into_iter().zip(verdicts).filter(|(_, kept)| !kept).rev() {
        machine.host.change(collection, place, Change::Remove)?;
    }
    Ok(Value::Unit)
}

fn index_of<'a>(machine: &mut Machine<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let index = match (&args[0], &args[1]) {
        (Value::Text(_), part) => {
            let text = machine.host.scanned(&args[0])?;
            text.find(machine.host.scanned(part)?).map(|at| text[..at].chars().count())
        }
        (map, _) if map.is_map() => return Err(expected("a list or a string", map)),
        (_, Value::Closure(_)) => Visit::new(machine, args)?.position(|holds| holds)?,
        (list, item) => machine.host.position(list, item)?,
    };
    Ok(index.map_or(Value::Int(-1), Into::into))
}

fn reduce<'a>(machine: &mut Machine<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let mut callback = machine.callback(&args[1], 2)?;
    let items = callback.host().snapshot(&args[0])?;
    (0..items.len()).try_fold(args.get(2).cloned().into(), |so_far, index| {
        let item = items.get(callback.host(), index);
        callback.call([so_far, item])
    })
}

/// Pairs off two lists as far as the shorter goes, and gives each pair or what a closure makes of it.
fn zip<'a>(machine: &mut Machine<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (left, right) = (machine.host.list_items(&args[0])?, machine.host.list_items(&args[1])?);
    let pairs = left.iter().zip(right.iter()).map(|(a, b)| [a.clone(), b.clone()]);
    let Some(closure) = args.get(2) else {
        let pairs = Items::from_iter(pairs.map(|pair| Items::from_iter(pair).into())).into();
        return machine.host.weigh(&pairs, 0).map(|()| pairs);
    };
    let mut callback = machine.callback(closure, 2)?;
    let results = pairs.map(|pair| {
        let result = callback.call(pair)?;
        callback.host().weigh(&result, 1).map(|()| result)
    });
    results.collect::<Result<Items<'a>>>().map(Into::into)
}

/// Rhai's `sort` swallows its closure's errors, and panics if the order is not consistent. Here the
/// closure runs once for each item, before any sorting.
fn sort_by_key<'a>(machine: &mut Machine<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let mut visit = Visit::new(machine, args)?;
    let mut keys = visit.results()?;
    let host = visit.callback.host();
    for key in keys.iter_mut().filter(|key| matches!(key, Value::LiveList(_))) {
        *key = Value::List(host.items(key)?);
    }
    let longest = keys.iter().map(parts).max_by_key(|key| key.len()).unwrap_or_default();
    for (part, model) in keys.iter().flat_map(|key| parts(key).iter().zip(longest)) {
        let bytes = if let Value::Text(text) = part { text.len() } else { 0 };
        host.charge(cost::sorted(keys.len(), bytes))?;
        order_parts(part, model).ok_or_else(|| unlike(part, model))?;
    }
    let mut keyed = Vec::from_iter(keys.iter().map(parts).zip(0..));
    keyed.sort_by(|(a, _), (b, _)| {
        let mut orders = a.iter().zip(*b).filter_map(|(a, b)| order_parts(a, b));
        orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
    });
    Ok(Items::from_iter(keyed.into_iter().map(|(_, index)| visit.item(index))).into())
}

/// A list sorts by its first item, then by its second, and so on.
fn parts<'k, 'a>(key: &'k Value<'a>) -> &'k [Value<'a>] {
    if let Value::List(parts) = key { parts } else { std::slice::from_ref(key) }
}

fn order_parts(a: &Value<'_>, b: &Value<'_>) -> Option<Ordering> {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) => Some((**a).cmp(b)),
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        _ => order_numbers(a, b),
    }
}
