//! The built binary, as a user runs it.

#[cfg(unix)]
mod agents;
mod batch;
mod gate;
mod manual;
mod mistakes;
#[cfg(unix)]
mod released;
mod replay;
#[cfg(unix)]
mod serve;
#[cfg(unix)]
mod spec;
mod support;
mod transcripts;
mod worlds;
