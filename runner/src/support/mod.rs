//! What every other folder needs: errors, files, HTTP and the environment.

pub(crate) mod environment;
mod error;
pub(crate) mod files;
pub(crate) mod http;
pub(crate) mod mending;
mod meter;
pub(crate) mod server;

pub use error::{Error, ErrorKind};
pub(crate) use error::{excerpt, with_causes};
pub(crate) use meter::{Meter, usage_in};
