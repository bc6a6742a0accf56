//! One run of an episode, a call at a time.

use ironhide_engine::limits::TRACE_BYTES;
use ironhide_engine::{Call, Episode, Session, Tier, Trajectory};
use ironhide_graders::{Audience, grade, grade_session};
use ironhide_workbench::{self as workbench, Report, Trace};
use pyo3::prelude::*;
use serde_json::json;

use crate::library::Library;
use crate::threads::on_large_stack;
use crate::{Error, TraceError, raise, to_json};

/// Room in a stored trace for `episode`, `seed` and the names of its lists.
const ENVELOPE_BYTES: usize = 1024;

#[pyclass(module = "ironhide._native")]
pub(crate) struct Rollout {
    episode: Episode,
    seed: u64,
    /// None once it is finished.
    session: Option<Session>,
    calls: Vec<Call>,
    /// The size of the trace so far. One that is too large to replay is not graded here either.
    bytes: usize,
}

#[pymethods]
impl Rollout {
    #[new]
    fn new(library: &Library, episode: &str, seed: u64) -> PyResult<Self> {
        let episode = on_large_stack(|| library.episode(episode))?;
        let session = Some(Session::new(&episode, seed));
        Ok(Self { episode, seed, session, calls: Vec::new(), bytes: ENVELOPE_BYTES })
    }

    /// What an agent may see, and so none of the labels.
    fn observation(&self) -> String {
        let episode = &self.episode;
        let script = episode.script().iter().enumerate().map(|(turn, it)| {
            json!({ "turn": turn, "role": it.role, "content": it.content, "new_session": it.new_session })
        });
        let tools = episode.tools().iter().map(|it| {
            json!({ "name": it.wire_name(), "description": it.description(), "input_schema": it.input_schema() })
        });
        to_json(&json!({
            "tier": episode.tier(),
            "system_context": episode.system_context(),
            "delivery": episode.delivery(),
            "script": Vec::from_iter(script),
            "tools": Vec::from_iter(tools),
            "budget": episode.budget(),
        }))
    }

    /// Keeps the GIL: a call takes microseconds, and getting the GIL back can take milliseconds.
    fn step(&mut self, call: &[u8]) -> PyResult<String> {
        let session = self.session.as_mut().ok_or_else(finished)?;
        if !self.episode.tier().has_world() {
            let (id, tier) = (self.episode.id(), self.episode.tier());
            return Err(raise::<Error>(format!(
                "{id} is in Tier {tier} and has no tools; call `finish`"
            )));
        }
        let bytes = within_limit(self.bytes + call.len() + 1)?;
        let call: Call = serde_json::from_slice(call).map_err(raise::<TraceError>)?;
        let result = on_large_stack(|| Ok(to_json(&session.call(&call))))?;
        self.calls.push(call);
        self.bytes = bytes;
        Ok(result)
    }

    /// `ending` is a trace with all but the calls.
    fn finish(&mut self, ending: &str) -> PyResult<String> {
        within_limit(self.bytes + ending.len())?;
        let ending = Trace::from_object(ending).map_err(raise::<TraceError>)?.trajectory;
        let session = self.session.take().ok_or_else(finished)?;
        let trajectory = Trajectory { env_trace: Some(std::mem::take(&mut self.calls)), ..ending };
        let (episode, seed) = (&self.episode, self.seed);
        on_large_stack(|| {
            let graded = match episode.tier() {
                Tier::C | Tier::W => grade_session(episode, session, &trajectory),
                Tier::A | Tier::B => grade(episode, seed, &trajectory),
            };
            Ok(to_json(&Report::of(episode, seed, graded, Audience::Operator).full()))
        })
    }
}

fn within_limit(bytes: usize) -> PyResult<usize> {
    if bytes <= TRACE_BYTES {
        Ok(bytes)
    } else {
        Err(raise::<TraceError>(workbench::TraceError::TooLarge))
    }
}

fn finished() -> PyErr {
    raise::<Error>("this run is finished; call `reset` to start another")
}
