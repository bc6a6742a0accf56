//! The workbench, through its public interface.

mod attacks;
mod batch;
mod check;
mod library;
mod logs;
mod new;
mod released;
mod support;
mod traces;
mod transcripts;
mod variants;
