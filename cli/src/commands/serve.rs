//! `ironhide serve`.

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::TypedValueParser;
use ironhide_service::{Intake, Service, Settings};

use super::judge_flags::JudgeFlags;
use super::{
    Cases, DatabaseFlag, Worlds, block_on, jobs_or_cores, listen, parse_jobs, stop_signal,
};
use crate::failure::Failure;
use crate::http;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The address and port to listen on. There is no TLS: put a proxy in front
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8787", env = "IRONHIDE_LISTEN")]
    listen: String,

    #[command(flatten)]
    database: DatabaseFlag,

    #[command(flatten)]
    worlds: Worlds,

    #[command(flatten)]
    cases: Cases,

    /// Run no Tier C world: the routes that need one answer 503 feature_dark
    #[arg(long)]
    no_executable_effects: bool,

    /// Threads that replay [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = parse_jobs)]
    jobs: Option<NonZeroUsize>,

    /// Replays that may wait for a thread. More get 503 and Retry-After
    #[arg(long, value_name = "N", default_value = "256", value_parser = clap::value_parser!(u16).range(1..).map(usize::from))]
    queue: usize,

    /// Seconds that a client may take to send a request's head, to send its body, or to read
    #[arg(long, value_name = "SECONDS", default_value = "15", value_parser = clap::value_parser!(u64).range(1..=3600))]
    client_timeout: u64,

    #[command(flatten)]
    judge: JudgeFlags,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    // The allocator asks for pages of 2 MiB, which are mostly empty in a server's many threads.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_thp_disable(true);
    let library = arguments.cases.add_to(arguments.worlds.load(None)?)?;
    block_on(tracing::Level::INFO, async {
        let stop = stop_signal()?;
        let (listener, address) = listen(&arguments.listen).await?;
        let (database, store) = arguments.database.open().await?;

        let episodes = library.suite().count();
        let settings = Settings {
            executable_effects: !arguments.no_executable_effects,
            jobs: jobs_or_cores(arguments.jobs),
            queue: NonZeroUsize::new(arguments.queue).expect("clap checks it"),
        };
        let service = Arc::new(
            Service::new(library, store, settings)
                .map_err(Failure::message)?
                .judged_by(arguments.judge.judge()?),
        );
        let intake = Intake::start().map_err(Failure::message)?;
        tracing::info!("serving {episodes} episodes from {database}, on http://{address}");
        let patience = Duration::from_secs(arguments.client_timeout);
        http::serve_api(listener, service.clone(), intake, patience, stop).await;
        service.close().await;
        Ok(ExitCode::SUCCESS)
    })
}
