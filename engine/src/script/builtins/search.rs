//! `search` and `matching`: finding rows by their fields without running a script for each.

use memchr::memmem;
use rhai::{Array, Dynamic, ImmutableString};

use super::compare::{order_numbers, unlike_kinds};
use super::{Args, Builtin, reads};
use crate::script::collection::is_list;
use crate::script::fuel::{charge, charge_bytes, charge_items};
use crate::script::sandbox::Sandbox;
use crate::script::stop::{Outcome, fault_with};
use crate::script::value::{View, expected, kind, scanned, text, view, weigh};
use crate::store::{Container, NodeId, Slot, Store};
use crate::wording::suggest;

pub(super) const ALL: &[Builtin] = &[reads("search", 3, search), reads("matching", 3, matching)];

/// Up to this length, comparing in place beats lowering a copy for a vectorised search.
const SHORT_FIELD: usize = 48;

/// A field's value, or one item of it if it is a list. Strings in the state are not copied.
enum Cell<'a> {
    Text(&'a str),
    Other(View<'a>),
}

fn search(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let wanted = lower_case(&scanned(args[2])?);
    let finder = memmem::Finder::new(&wanted);
    let mut lowered = Vec::new();
    select(sandbox, args[0], args[1], |cell| match cell {
        Cell::Text(text) if text.len() <= SHORT_FIELD && text.is_ascii() => {
            holds(text.as_bytes(), wanted.as_bytes())
        }
        Cell::Text(text) if text.is_ascii() => {
            lowered.clear();
            lowered.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
            finder.find(&lowered).is_some()
        }
        Cell::Text(text) => finder.find(lower_case(text).as_bytes()).is_some(),
        Cell::Other(View::Int(int)) => finder.find(int.to_string().as_bytes()).is_some(),
        Cell::Other(View::Float(float)) => finder.find(float.to_string().as_bytes()).is_some(),
        Cell::Other(_) => false,
    })
}

fn holds(text: &[u8], lower_case: &[u8]) -> bool {
    let Some(first) = lower_case.first() else { return true };
    let fits =
        |window: &[u8]| window[0] | 0x20 == first | 0x20 && window.eq_ignore_ascii_case(lower_case);
    text.windows(lower_case.len()).any(fits)
}

/// Character by character, so that a word lowers the same whatever follows it.
fn lower_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().flat_map(char::to_lowercase).map(|it| if it == 'ς' { 'σ' } else { it }).collect()
}

fn matching(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let wanted = view(args[2]);
    if !matches!(wanted, View::Unit | View::Bool(_) | View::Int(_) | View::Float(_) | View::Text(_))
    {
        return Err(expected("a string, a number, a boolean or `()`", args[2]));
    }
    let (mut comparable, mut other) = (args[2].is_unit(), None);
    let rows = select(sandbox, args[0], args[1], |cell| {
        let same = match (&cell, &wanted) {
            (Cell::Text(text), View::Text(wanted)) => Some(*text == wanted.as_str()),
            (Cell::Other(View::Bool(flag)), View::Bool(wanted)) => Some(flag == wanted),
            (Cell::Other(View::Unit), _) => return matches!(wanted, View::Unit),
            (Cell::Other(value), _) => order_numbers(value, &wanted).map(|order| order.is_eq()),
            (Cell::Text(_), _) => None,
        };
        match (same, cell) {
            (Some(_), _) => comparable = true,
            (None, Cell::Text(_)) => other = Some("a string"),
            (None, Cell::Other(View::Bool(_))) => other = Some("a boolean"),
            (None, Cell::Other(View::Int(_) | View::Float(_))) => other = Some("a number"),
            (None, Cell::Other(_)) => other = Some("a map"),
        }
        same == Some(true)
    })?;
    other.filter(|_| !comparable).map_or(Ok(rows), |other| Err(unlike_kinds(kind(args[2]), other)))
}

/// The rows in which `test` holds for a cell of one of `fields`.
fn select(
    sandbox: &Sandbox,
    rows: &Dynamic,
    fields: &Dynamic,
    test: impl FnMut(Cell<'_>) -> bool,
) -> Outcome {
    let fields = match is_list(fields) {
        true => sandbox.items(fields)?.iter().map(text).collect::<Outcome<_>>()?,
        false => vec![text(fields)?],
    };
    let len = sandbox.len(rows)?;
    charge(len * fields.len())?;
    let mut selector = Selector { sandbox, fields, test, has_a_field: len == 0, bytes: 0 };
    let mut found = Array::new();
    if let View::LiveList(live) | View::LiveMap(live) = view(rows) {
        for slot in sandbox.container(live).values() {
            if matches!(slot, Slot::Node(row) if selector.stored_row(sandbox.store(live.side), *row))
            {
                found.push(sandbox.live(live.side, slot)?);
            }
        }
    } else {
        for row in sandbox.items(rows)? {
            if selector.row(&row)? {
                weigh(&row, 1)?;
                found.push(row);
            }
        }
    }
    charge_bytes(selector.bytes / 4).and(charge_items(found.len()))?;
    if !selector.has_a_field {
        let name = selector.fields.first().cloned().unwrap_or_default();
        let keys = sandbox.keys(&sandbox.items(rows)?[0])?;
        let keys = keys.iter().map(text).collect::<Outcome<Vec<_>>>()?;
        let help = suggest(&name, keys.iter().map(ImmutableString::as_str));
        return Err(fault_with(format!("no row has a field `{name}`"), help));
    }
    Ok(found.into())
}

struct Selector<'a, Test> {
    sandbox: &'a Sandbox,
    fields: Vec<ImmutableString>,
    test: Test,
    /// Rows may lack a field. If all of them lack all the fields, that is a typo.
    has_a_field: bool,
    bytes: usize,
}

impl<Test: FnMut(Cell<'_>) -> bool> Selector<'_, Test> {
    fn stored_row(&mut self, store: &Store, row: NodeId) -> bool {
        let Container::Map(row) = store.container(row) else { return false };
        (0..self.fields.len()).any(|field| {
            let Some(slot) = row.get(&self.fields[field]) else { return false };
            self.has_a_field = true;
            match slot {
                Slot::Node(node) if store.is_list(*node) => {
                    store.container(*node).values().any(|item| self.stored_cell(item))
                }
                _ => self.stored_cell(slot),
            }
        })
    }

    fn stored_cell(&mut self, slot: &Slot) -> bool {
        self.cell(match *slot {
            Slot::Text(ref text) => Cell::Text(text),
            Slot::Null => Cell::Other(View::Unit),
            Slot::Bool(flag) => Cell::Other(View::Bool(flag)),
            Slot::Int(int) => Cell::Other(View::Int(int)),
            Slot::Float(float) => Cell::Other(View::Float(float)),
            Slot::Node(_) => Cell::Other(View::Other),
        })
    }

    fn row(&mut self, row: &Dynamic) -> Outcome<bool> {
        let row = match view(row) {
            View::LiveMap(live) => {
                return Ok(self.stored_row(self.sandbox.store(live.side), live.node));
            }
            View::Map(row) => row,
            _ => return Ok(false),
        };
        for field in 0..self.fields.len() {
            let Some(value) = row.get(self.fields[field].as_str()) else { continue };
            self.has_a_field = true;
            let cells =
                if is_list(value) { self.sandbox.items(value)? } else { vec![value.clone()] };
            let holds = |cell: &Dynamic| match view(cell) {
                View::Text(text) => self.cell(Cell::Text(&text)),
                other => self.cell(Cell::Other(other)),
            };
            if cells.iter().any(holds) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn cell(&mut self, cell: Cell<'_>) -> bool {
        self.bytes += 64 + if let Cell::Text(text) = cell { text.len() } else { 0 };
        (self.test)(cell)
    }
}
