//! One file for each subcommand, and the flags and inputs that they share.

pub(crate) mod accept;
pub(crate) mod admin;
pub(crate) mod ci;
pub(crate) mod completions;
pub(crate) mod connect;
mod connection;
pub(crate) mod contract;
mod driver;
mod driver_options;
pub(crate) mod episode;
pub(crate) mod explain;
pub(crate) mod gate;
pub(crate) mod hunt;
pub(crate) mod init;
pub(crate) mod judge;
mod judge_flags;
mod library;
pub(crate) mod past_tests;
mod progress;
pub(crate) mod regrade;
pub(crate) mod replay;
mod replay_batch;
pub(crate) mod report;
pub(crate) mod repro;
pub(crate) mod scan;
pub(crate) mod serve;
pub(crate) mod test;
pub(crate) mod verify;
pub(crate) mod world;

use std::fs::File;
use std::io::{self, Read};
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::Path;

use ironhide_engine::limits::MAX_JOBS;
use ironhide_service::{Database, Store};
use tokio::net::TcpListener;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::InFile;
use crate::failure::Failure;
use library::{AttacksFlag, Cases, Worlds};

const DEFAULT_DATABASE: &str = ".ironhide/ironhide.db";

#[derive(clap::Args)]
struct DatabaseFlag {
    /// A SQLite file, made on first use, or a postgres:// URL
    #[arg(long, global = true, value_name = "PATH|URL", default_value = DEFAULT_DATABASE)]
    #[arg(env = "IRONHIDE_DATABASE", hide_env_values = true, add = InFile::Everywhere)]
    // Not parsed by clap, whose error would repeat the URL with its password.
    database: String,
}

impl DatabaseFlag {
    /// Whether none was named, and none has been made here.
    fn is_absent(&self) -> bool {
        self.database == DEFAULT_DATABASE && !Path::new(DEFAULT_DATABASE).exists()
    }

    /// For a command that would be misled by a new, empty one.
    async fn open_existing(&self) -> Result<(Database, Store), Failure> {
        match self.database.parse() {
            Ok(Database::Sqlite(path)) if !path.exists() => {
                Err(Failure::message(format!("there is no database at {}", path.display())))
            }
            _ => self.open().await,
        }
    }

    async fn open(&self) -> Result<(Database, Store), Failure> {
        if self.database == DEFAULT_DATABASE {
            ironhide_runner::prepare_folder()?;
        }
        let database = self.database.parse().map_err(Failure::message)?;
        let store = Store::open(&database).await.map_err(Failure::message)?;
        Ok((database, store))
    }
}

/// Runs a command that uses the service, whose log goes to standard error.
fn block_on<T>(log: Level, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    // Only our own lines: those of libraries may hold what a request or a query did.
    let ours = Targets::new().with_target("ironhide", log);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    tracing_subscriber::registry().with(lines).with(ours).init();
    let runtime = tokio::runtime::Runtime::new()
        .map_err(|error| Failure::message(format!("cannot start a thread: {error}")))?;
    let result = runtime.block_on(work);
    // A read of standard input cannot be cancelled, and would be waited for.
    runtime.shutdown_background();
    result
}

fn stop_signal() -> Result<impl Future<Output = ()>, Failure> {
    crate::http::stop_signal()
        .map_err(|error| Failure::message(format!("cannot handle signals: {error}")))
}

async fn listen(address: &str) -> Result<(TcpListener, SocketAddr), Failure> {
    let bound = TcpListener::bind(address).await.and_then(|it| Ok((it.local_addr()?, it)));
    let (address, listener) =
        bound.map_err(|error| Failure::message(format!("cannot listen on {address}: {error}")))?;
    Ok((listener, address))
}

fn parse_jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MAX_JOBS);
    jobs.ok_or_else(|| format!("give a number from 1 to {MAX_JOBS}"))
}

fn jobs_or_cores(jobs: Option<NonZeroUsize>) -> NonZeroUsize {
    jobs.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
}

/// A file, or standard input for `-`.
fn open_input(path: &Path) -> Result<Box<dyn Read + Send>, Failure> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    let unreadable = |error| Failure::message(format!("cannot read {}: {error}", path.display()));
    Ok(Box::new(File::open(path).map_err(unreadable)?))
}

fn input_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}
