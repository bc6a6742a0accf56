//! The gate through its public interface. One binary, so that it is linked once.

mod decision;
mod policy;
mod promise;
mod run_sets;
mod support;
mod suspects;
