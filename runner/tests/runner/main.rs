//! The runner, through its public interface, against an embedded service.

#[cfg(unix)]
mod answers;
mod errors;
#[cfg(unix)]
mod released;
mod support;
