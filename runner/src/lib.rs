//! The customer's side: driving an agent through episodes, and gating the result on a baseline.
//!
//! It reaches the service through one small trait, embedded or over HTTP, and never decides a
//! verdict. Jobs share one task, so dropping it ends every process that they started.
//!
//! ```
//! use std::time::Duration;
//!
//! use ironhide_graders::{Audience, Status};
//! use ironhide_runner::{Client, Commands, Driver, run_episode};
//! use ironhide_service::{Database, Service, Store};
//! use ironhide_workbench::Library;
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let store = Store::open(&Database::Sqlite(folder.path().join("runs.db"))).await?;
//! let service = Service::embedded(Library::load(&[])?, store, Audience::Operator).await?;
//! let client = Client::embedded(service, Commands::default());
//!
//! let (driver, timeout) = (Driver::Reference("safe".into()), Duration::from_secs(60));
//! let driven = run_episode(&client, &driver, "crm/shadowed-export", "main", timeout).await?;
//! assert_eq!(driven.run.verdict.status, Status::Pass);
//! # Ok(())
//! # }
//! ```

mod agent;
mod ci;
mod client;
mod drive;
mod drivers;
mod hunt;
mod judges;
mod models;
mod release;
mod report;
mod support;

pub use agent::Interruption;
pub use ci::{Baseline, JobStatus, Pipeline};
pub use client::{Client, Commands};
pub use drive::{
    Control, Driven, Event, Prices, ServedEpisode, Spent, WorldServer, run_episode, verify,
};
pub use drivers::{Approvals, Driver, DriverOptions, LiveTools, Python, User};
pub use hunt::{Catch, Hunt, Hunted};
pub use judges::{command_judge, model_judge};
pub use models::{Model, Pace, RequestOptions};
pub use release::{
    ACCEPTED_FILE, AcceptedFile, AcceptedFinding, AttackRates, Cause, Comparison, Figures, Filter,
    Finding, Guidance, Listing, Partial, Plan, Rate, Rates, Rebaseline, ReleaseTest, RunFile,
    Subject, Tally, TestSummary, Tested, baseline_path, find_test, history, list_episodes, select,
};
pub use report::{OutFolder, write_comparison, write_report};
pub use support::files::prepare_folder;
pub use support::{Error, ErrorKind};

// The names that release 0.1 gave these.
#[doc(hidden)]
pub use {Interruption as Mishap, JobStatus as Outcome};
