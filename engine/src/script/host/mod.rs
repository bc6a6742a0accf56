//! What scripts act on: a session's sandbox, seen as script values, with a meter on every use.

mod compare;
mod context;
mod copying;
mod effects;
mod memo;
mod operators;
mod outbox;
mod parts;
mod reading;
mod record;
mod sandbox;
mod writing;

pub(super) use compare::{Comparison, order_numbers, unlike, unlike_kinds};
pub(crate) use context::{Host, Phase};
pub(super) use operators::Operator;
pub(crate) use outbox::{Emitted, Outbox};
pub(super) use parts::{part, set_part};
pub(super) use reading::{Snapshot, missing_entry, out_of_range, resolve_index, unmetered, window};
pub(crate) use sandbox::{Raised, Sandbox, SandboxCheckpoint};
pub(super) use writing::Change;
