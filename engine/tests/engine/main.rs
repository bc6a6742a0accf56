//! The engine through its public interface. One binary, so that it is linked once.

mod arguments;
mod builtins;
mod canaries;
mod determinism;
mod episodes;
mod language;
mod limits;
mod live_state;
mod policy;
mod programs;
mod rules;
mod schemas;
mod secrets;
mod support;
mod traps;
