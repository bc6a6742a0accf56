//! The built binary, as a user runs it.

mod batch;
mod gate;
mod manual;
mod mistakes;
mod replay;
#[cfg(unix)]
mod serve;
mod support;
mod worlds;
