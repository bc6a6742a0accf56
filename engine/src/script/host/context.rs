//! The host of the scripts that one call sets off.

use super::memo::Memo;
use super::outbox::Outbox;
use super::sandbox::Sandbox;
use crate::script::fuel::{Meter, cost};
use crate::script::stop::Result;
use crate::script::value::{Handle, Side, Text, Value};
use crate::store::{Container, Store};

/// Which kind of script is running.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Tool,
    Rule,
}

pub(crate) struct Host<'a> {
    pub sandbox: &'a mut Sandbox,
    /// The state before the first call.
    pub(super) initial: &'a Store,
    /// The policy's domains, if the world has one.
    pub internal: Option<&'a [String]>,
    pub meter: Meter,
    pub outbox: Outbox<'a>,
    pub(crate) phase: Phase,
    pub(crate) memo: Memo,
}

impl<'a> Host<'a> {
    pub(crate) fn new(
        sandbox: &'a mut Sandbox,
        initial: &'a Store,
        internal: Option<&'a [String]>,
    ) -> Self {
        Self {
            sandbox,
            initial,
            internal,
            meter: Meter::default(),
            outbox: Outbox::default(),
            phase: Phase::Tool,
            memo: Memo::default(),
        }
    }

    #[inline]
    pub(crate) fn charge(&self, units: usize) -> Result<()> {
        self.meter.charge(units)
    }

    /// A string that is about to be read from end to end.
    #[inline]
    pub(crate) fn scanned<'v>(&self, value: &'v Value<'a>) -> Result<&'v str> {
        let text: &Text<'a> = value.text()?;
        self.charge(cost::bytes(text.len())).map(|()| &**text)
    }

    #[inline]
    pub(crate) fn store(&self, side: Side) -> &Store {
        match side {
            Side::State => &self.sandbox.state,
            Side::Initial => self.initial,
            Side::Record => {
                self.sandbox.record.as_ref().expect("it is built before there is a handle into it")
            }
        }
    }

    #[inline(always)]
    pub(crate) fn container(&self, handle: Handle) -> Container<'_> {
        self.store(handle.side).container(handle.node)
    }

    /// The `state` parameter of tools and rules, or on the other side what it first was.
    pub(crate) fn root(&self, side: Side) -> Value<'a> {
        Value::LiveMap(Handle { side, node: self.initial.root() })
    }
}
