//! Built-ins for lists that take no closure.

use super::collections::take;
use super::table::{Builtin, changes, reads};
use crate::script::fuel::cost;
use crate::script::host::{Change, Host, Operator, window};
use crate::script::stop::{Result, fault};
use crate::script::value::{Items, Value};
use crate::store::Place;

pub(super) const ALL: &[Builtin] = &[
    changes("push", 2, |host, list, args| host.push(list, args[0].clone()).map(Into::into)),
    changes("append", 2, |host, list, args| host.append(list, &args[0]).map(Into::into)),
    changes("insert", 3, |host, list, args| {
        let place = Place::Index(window(host.list_len(list)?, args[0].int()?, 0).start);
        host.change(list, place, Change::Insert(args[1].clone())).map(Into::into)
    }),
    changes("pop", 1, |host, list, _| {
        let last = host.list_len(list)?.checked_sub(1);
        take(host, list, last.map(Place::Index))
    }),
    changes("shift", 1, |host, list, _| {
        host.list_len(list).and_then(|_| take(host, list, Some(Place::Index(0))))
    }),
    changes("truncate", 2, |host, list, args| {
        let len = host.list_len(list)?;
        let mut surplus = (window(len, 0, args[0].int()?).end..len).rev().map(Place::Index);
        surplus.try_for_each(|place| host.change(list, place, Change::Remove)).map(Into::into)
    }),
    // In place, as Rhai's does. It gives the list too, so that it can end a chain.
    changes("reverse", 1, |host, list, _| {
        for (index, item) in host.list_items(list)?.iter().rev().enumerate() {
            host.change(list, Place::Index(index), Change::Set(item.clone()))?;
        }
        Ok(list.clone())
    }),
    reads("first", 1, |host, args| host.list_len(&args[0]).and_then(|_| item(host, &args[0], 0))),
    reads("last", 1, |host, args| item(host, &args[0], host.list_len(&args[0])?.saturating_sub(1))),
    reads("extract", 2, extract),
    reads("extract", 3, extract),
    reads("unique", 1, unique),
    reads("join", 2, join),
    reads("sum", 1, |host, args| {
        let items = host.snapshot(&args[0])?;
        items.iter(host).try_fold(Value::Int(0), |sum, item| Operator::Add.apply(&sum, &item))
    }),
    reads("range", 2, |_, args| Ok(Value::Range(args[0].int()?, args[1].int()?))),
    reads("range", 3, stepped),
];

fn item<'a>(host: &Host<'a>, list: &Value<'a>, index: usize) -> Result<Value<'a>> {
    host.get(list, &Place::Index(index)).map(Into::into)
}

fn extract<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (start, most) = (args[1].int()?, args.get(2).map_or(Ok(i64::MAX), Value::int)?);
    let indexes = window(host.list_len(&args[0])?, start, most);
    host.charge(cost::items(indexes.len()))?;
    indexes.map(|index| item(host, &args[0], index)).collect::<Result<Items<'a>>>().map(Into::into)
}

fn unique<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (mut seen, mut kept) = (foldhash::HashSet::default(), Items::new());
    for item in host.list_items(&args[0])?.iter() {
        if seen.insert(host.to_json(item)?) {
            kept.push(item.clone());
        }
    }
    Ok(kept.into())
}

fn join<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (separator, mut joined) = (args[1].text()?, String::new());
    for (index, item) in host.list_items(&args[0])?.iter().enumerate() {
        let item = host.display(item)?;
        host.charge(cost::bytes(item.len() + separator.len()))?;
        joined.extend([if index == 0 { "" } else { separator }, &item]);
    }
    Ok(joined.into())
}

fn stepped<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (from, to, step) = (args[0].int()?, args[1].int()?, args[2].int()?);
    if step == 0 {
        return Err(fault("a range's step cannot be 0"));
    }
    let numbers = std::iter::successors(Some(from), |number| number.checked_add(step));
    let numbers = numbers.take_while(|&number| if step > 0 { number < to } else { number > to });
    let paid = numbers.map(|number| host.charge(cost::items(1)).map(|()| number.into()));
    paid.collect::<Result<Items<'a>>>().map(Into::into)
}
