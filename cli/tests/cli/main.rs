//! The built binary, as a user runs it.

mod batch;
mod manual;
mod mistakes;
mod replay;
mod support;
mod worlds;
