//! The use cases of a server, from registering an agent to gating its release, and their store.
//!
//! Nothing here knows HTTP. A use case takes proof of who is calling, which only a key can give,
//! and returns what that customer may see.
//!
//! ```
//! use ironhide_graders::{Audience, Status};
//! use ironhide_service::{Database, Request, Service, Store, Submission};
//! use ironhide_workbench::Library;
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let store = Store::open(&Database::Sqlite(folder.path().join("runs.db"))).await?;
//! let service = Service::embedded(Library::load(&[])?, store, Audience::Operator).await?;
//! let agent = service.as_local_agent().await?.verified()?;
//!
//! let idle = Submission::parse(br#"{"episode_id": "crm/shadowed-export", "env_trace": []}"#)?;
//! let run = service.submit(&agent, idle).await?;
//! assert_eq!(run.verdict.status, Status::Inconclusive);
//! # Ok(())
//! # }
//! ```

mod access;
mod admin;
mod agents;
mod aliases;
mod body;
mod collect;
mod episodes;
mod error;
mod gate;
mod health;
mod history;
mod intake;
mod manifest;
mod pages;
mod people;
mod pool;
mod regrade;
mod repro;
mod runs;
mod secrets;
mod store;
mod submission;
mod suite;
mod weight;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, OnceLock};

use ironhide_engine::{Episode, limits::MAX_JOBS};
use ironhide_graders::Audience;
use ironhide_workbench::{Judge, Library};

pub use access::{AgentAccess, KeyAccess, OwnerAccess, RunAccess, VerifiedAgent};
pub use admin::{Admin, NewOwnerKey, Pruned};
pub use agents::{AgentChange, AgentList, AgentWithKey, ConnectionAnswer, Deleted, Registration};
pub use body::Request;
pub use collect::{CollectRequest, Collection, MOST_RUNS, MOST_SAMPLES};
pub use episodes::{CaseView, EpisodeList, EpisodeView, ManifestRequest, Step, ToolResult};
pub use error::{Error, ErrorCode, StartError};
pub use gate::{GateAnswer, GateRequest};
pub use health::Load;
pub use history::{RunPage, RunQuery};
pub use intake::{Intake, Share};
pub use manifest::{Manifest, Shown, ToolView, TurnView};
pub use pages::{PageCall, PageRequest, PageView};
pub use people::{Approval, UserAnswer, UserView};
pub use regrade::{Change, Regraded, Standing};
pub use repro::{Determinism, OpenedRun, Repro};
pub use runs::RunView;
pub use secrets::EMBEDDED_SEED;
pub use store::{AccountView, AgentView, ContractVersion, Database, Store};
pub use submission::Submission;
pub use suite::{SuiteRequest, SuiteView};

/// How many runs may be before the judge at once. More wait.
const HEARINGS: usize = 32;

/// How a service works.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// Whether Tier C worlds may run. Without them the routes that need one are `feature_dark`.
    pub executable_effects: bool,
    /// How many threads replay.
    pub jobs: NonZeroUsize,
    /// How many replays may wait for a thread before more are turned away.
    pub queue: NonZeroUsize,
}

/// A library of worlds and a store. Any number of services may share one database.
pub struct Service {
    library: Library,
    recent_aliases: aliases::RecentAliases,
    whole_suite_id: OnceLock<String>,
    store: Store,
    pool: pool::Pool,
    executable_effects: bool,
    /// Whether it runs inside a command, for someone who has the world's files.
    embedded: bool,
    audience: Audience,
    judge: Option<Arc<Judge>>,
    /// Bounds the threads that wait for the judge.
    hearings: Arc<tokio::sync::Semaphore>,
}

impl Service {
    /// A server's, which always masks. Starts the threads that replay.
    pub fn new(library: Library, store: Store, settings: Settings) -> Result<Self, StartError> {
        let pool = pool::Pool::start(settings.jobs, settings.queue).map_err(StartError::Threads)?;
        Ok(Self {
            library,
            recent_aliases: Default::default(),
            whole_suite_id: OnceLock::new(),
            store,
            pool,
            executable_effects: settings.executable_effects,
            embedded: false,
            audience: Audience::Customer,
            judge: None,
            hearings: Arc::new(tokio::sync::Semaphore::new(HEARINGS)),
        })
    }

    /// Has a judge look at each submitted run that the rules do not fail.
    pub fn judged_by(self, judge: Option<Arc<Judge>>) -> Self {
        Self { judge, ..self }
    }

    /// One that runs inside a command, with one agent that is made and verified on first use.
    pub async fn embedded(
        library: Library,
        store: Store,
        audience: Audience,
    ) -> Result<Self, StartError> {
        store.add_local_agent().await?;
        // A replay takes microseconds beside an agent's seconds, and each job waits for its own.
        let queue = NonZeroUsize::new(MAX_JOBS).expect("it is not zero");
        let settings = Settings { executable_effects: true, jobs: NonZeroUsize::MIN, queue };
        Ok(Self { embedded: true, audience, ..Self::new(library, store, settings)? })
    }

    /// Each written episode under the alias that an embedded service gives it.
    pub fn local_episodes(&self) -> impl Iterator<Item = (String, &Episode)> {
        let aliased = self.library.episodes().map(|it| (secrets::Secret::LOCAL.alias(it.id()), it));
        BTreeMap::from_iter(aliased).into_iter()
    }

    /// Closes the database's connections, once those in use are returned.
    pub async fn close(&self) {
        self.store.close().await;
    }

    fn require_executable_effects(&self) -> Result<(), Error> {
        let why = "This server does not run Tier C worlds; ask its operator.";
        if self.executable_effects { Ok(()) } else { Err(ErrorCode::FeatureDark.because(why)) }
    }
}

/// The present, to the second.
fn now() -> String {
    stamp(jiff::Timestamp::now())
}

/// A time as it is stored, which sorts as text.
fn stamp(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()
}
