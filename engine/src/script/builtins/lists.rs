//! Built-ins for lists that take no closure.

use rhai::{Array, Dynamic};

use super::collections::take;
use super::operators::Operator;
use super::{Args, Builtin, changes, reads, unit, window};
use crate::script::collection::Change;
use crate::script::fuel::{charge_bytes, charge_items};
use crate::script::sandbox::Sandbox;
use crate::script::stop::{Outcome, fault};
use crate::script::value::{int, text};
use crate::store::Place;

pub(super) const ALL: &[Builtin] = &[
    changes("push", 2, push),
    changes("append", 2, append),
    changes("insert", 3, insert),
    changes("pop", 1, |sandbox, args| {
        let last = sandbox.list_len(args[0])?.checked_sub(1);
        take(sandbox, args[0], last.map(Place::Index))
    }),
    changes("shift", 1, |sandbox, args| {
        sandbox.list_len(args[0]).and_then(|_| take(sandbox, args[0], Some(Place::Index(0))))
    }),
    changes("truncate", 2, truncate),
    changes("reverse", 1, reverse),
    reads("first", 1, |sandbox, args| item(sandbox, args[0], |_| 0)),
    reads("last", 1, |sandbox, args| item(sandbox, args[0], |len| len.saturating_sub(1))),
    reads("extract", 2, |sandbox, args| extract(sandbox, args[0], int(args[1])?, i64::MAX)),
    reads("extract", 3, |sandbox, args| extract(sandbox, args[0], int(args[1])?, int(args[2])?)),
    reads("unique", 1, unique),
    reads("join", 2, join),
    reads("sum", 1, |sandbox, args| {
        sandbox
            .items(args[0])?
            .iter()
            .try_fold(0.into(), |sum, item| Operator::Add.apply(&sum, item))
    }),
    reads("range", 2, |_, args| Ok(Dynamic::from(int(args[0])?..int(args[1])?))),
    reads("range", 3, |_, args| stepped(int(args[0])?, int(args[1])?, int(args[2])?)),
];

pub(super) fn push(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let [list, item] = args else { unreachable!("registered with two") };
    let end = Place::Index(sandbox.list_len(list)?);
    sandbox.change(list, end, Change::Insert(item)).map(unit)
}

pub(super) fn append(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let len = sandbox.list_len(args[0])?;
    for (index, item) in (len..).zip(sandbox.list_items(args[1])?) {
        sandbox.change(args[0], Place::Index(index), Change::Insert(&item))?;
    }
    Ok(Dynamic::UNIT)
}

fn insert(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let [list, index, item] = args else { unreachable!("registered with three") };
    let place = Place::Index(window(sandbox.list_len(list)?, int(index)?, 0).start);
    sandbox.change(list, place, Change::Insert(item)).map(unit)
}

fn truncate(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let len = sandbox.list_len(args[0])?;
    let mut surplus = (window(len, 0, int(args[1])?).end..len).rev();
    surplus
        .try_for_each(|index| sandbox.change(args[0], Place::Index(index), Change::Remove))
        .map(unit)
}

/// Reverses in place as Rhai's does, and gives the list too, so that it can end a chain.
fn reverse(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    for (index, item) in sandbox.list_items(args[0])?.iter().rev().enumerate() {
        sandbox.change(args[0], Place::Index(index), Change::Set(item))?;
    }
    Ok(args[0].flatten_clone())
}

fn item(sandbox: &Sandbox, list: &Dynamic, index: fn(usize) -> usize) -> Outcome {
    Ok(sandbox.get(list, &Place::Index(index(sandbox.list_len(list)?)))?.unwrap_or_default())
}

fn extract(sandbox: &Sandbox, list: &Dynamic, start: i64, most: i64) -> Outcome {
    let indexes = window(sandbox.list_len(list)?, start, most);
    charge_items(indexes.len())?;
    let items =
        indexes.map(|index| Ok(sandbox.get(list, &Place::Index(index))?.unwrap_or_default()));
    items.collect::<Outcome<Array>>().map(Into::into)
}

fn unique(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let (mut seen, mut kept) = (foldhash::HashSet::default(), Array::new());
    for item in sandbox.list_items(args[0])? {
        if seen.insert(sandbox.to_json(&item)?) {
            kept.push(item);
        }
    }
    Ok(kept.into())
}

fn join(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let (separator, mut joined) = (text(args[1])?, String::new());
    for (index, item) in sandbox.list_items(args[0])?.iter().enumerate() {
        let item = sandbox.display(item)?;
        charge_bytes(item.len() + separator.len())?;
        joined.extend([if index == 0 { "" } else { separator.as_str() }, item.as_str()]);
    }
    Ok(joined.into())
}

fn stepped(from: i64, to: i64, step: i64) -> Outcome {
    if step == 0 {
        return Err(fault("a range's step cannot be 0"));
    }
    let numbers = std::iter::successors(Some(from), |number| number.checked_add(step));
    let numbers = numbers.take_while(|&number| if step > 0 { number < to } else { number > to });
    numbers
        .map(|number| charge_items(1).map(|()| number.into()))
        .collect::<Outcome<Array>>()
        .map(Into::into)
}
