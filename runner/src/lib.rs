//! The customer's side: driving an agent through episodes, and gating the result on a baseline.
//!
//! It reaches the service through one small trait, embedded or over HTTP, and never decides a
//! verdict. Jobs share one task, so dropping it ends every process that they started.

mod agents;
mod backend;
mod baseline;
mod client;
mod commands;
mod drive;
mod error;
mod files;
mod format;
mod pipeline;
mod release;
mod report;
mod results;
mod run_file;
mod seen;
mod selection;
mod sweep;
mod web;
mod world_server;

pub use agents::{Driver, Model, Python};
pub use baseline::{Rebaseline, baseline_path};
pub use client::Client;
pub use commands::Commands;
pub use drive::{Driven, Mishap, run_episode, verify};
pub use error::Error;
pub use files::prepare_folder;
use ironhide_graders::Format;
pub use pipeline::{Baseline, Outcome, Pipeline};
pub use release::{Plan, ReleaseTest};
pub use report::{OutFolder, write_report};
pub use results::{Finding, Tested};
pub use run_file::RunFile;
pub use selection::{Filter, select};
pub use sweep::Event;
pub use world_server::{ServedEpisode, WorldServer};
