//! What a browser sends, and how a trace records a request that is no tool's call.

mod form;
mod request;

pub(crate) use form::{Fields, decoded, fields_of};
pub(crate) use request::Initiator;
pub use request::{WebRequest, unbudgeted};
