//! Asking a model, in any of three APIs. The agent under test, its user and the judge all do.

mod anthropic;
mod api;
mod chat;
mod provider;
mod responses;
mod trouble;

pub(crate) use api::{Completion, Tool};
pub(crate) use provider::Provider;
pub use provider::{Model, Pace, RequestOptions};
pub(crate) use trouble::{Trouble, is_filter_refusal};
