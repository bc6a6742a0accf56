//! The workbench, through its public interface.

mod attacks;
mod batch;
mod check;
mod drafts;
mod library;
mod logs;
mod new;
mod recordings;
mod released;
mod scan;
mod sites;
mod support;
mod traces;
mod transcripts;
mod variants;
