//! Loaded worlds, and replay of whole traces.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ironhide_engine::Episode;
use ironhide_engine::limits::MAX_JOBS;
use ironhide_graders::Audience;
use ironhide_workbench::{
    self as workbench, Batch, Entry, Report, StyleFiles, Trace, WorldFiles, WorldSource,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayon::prelude::*;

use crate::threads::{on_large_stack, pool};
use crate::{EpisodeError, TraceError, WorldError, raise, to_json};

#[pyfunction]
pub(crate) fn read_worlds(py: Python<'_>, folders: Vec<PathBuf>) -> PyResult<WorldFiles> {
    let sources = Vec::from_iter(folders.into_iter().map(WorldSource::from));
    py.detach(|| workbench::Library::read(&sources)).map_err(raise::<WorldError>)
}

#[pyfunction]
pub(crate) fn read_styles(py: Python<'_>, folders: Vec<PathBuf>) -> PyResult<StyleFiles> {
    py.detach(|| workbench::read_styles(&folders)).map_err(raise::<WorldError>)
}

#[pyclass(frozen, module = "ironhide._native")]
pub(crate) struct Library(workbench::Library);

#[pymethods]
impl Library {
    #[new]
    fn new(py: Python<'_>, worlds: WorldFiles, styles: StyleFiles) -> PyResult<Self> {
        let load = || workbench::Library::from_files(&worlds)?.with_styles(&styles);
        py.detach(|| on_large_stack(|| load().map_err(raise::<WorldError>))).map(Self)
    }

    fn episodes(&self, py: Python<'_>, attacks: Option<&str>) -> PyResult<String> {
        let attacks = attacks.map(str::parse).transpose().map_err(raise::<PyValueError>)?;
        let list = || {
            let cases = self.0.choose(attacks).into_iter().map(Entry::Composed);
            let mut all = Vec::from_iter(self.0.suite().chain(cases));
            all.sort_by_cached_key(|it| it.id().to_lowercase());
            Ok(to_json(&Vec::from_iter(all.iter().map(Entry::listing))))
        };
        py.detach(|| on_large_stack(list))
    }

    fn replay(
        &self,
        py: Python<'_>,
        episode: &str,
        trace: &[u8],
        seed: Option<u64>,
    ) -> PyResult<String> {
        self.report(py, episode, seed, |episode| Trace::read(trace, episode))
    }

    fn replay_reference(
        &self,
        py: Python<'_>,
        episode: &str,
        name: &str,
        seed: u64,
    ) -> PyResult<String> {
        self.report(py, episode, None, |episode| Trace::of_reference(episode, name, seed))
    }

    /// A JSON list with an answer for each row. The first is on line `first_line`.
    ///
    /// `meanwhile` is called once, on this thread, while any others replay.
    fn replay_rows(
        &self,
        py: Python<'_>,
        rows: Vec<PyBackedBytes>,
        first_line: u64,
        seed: u64,
        jobs: Option<i64>,
        meanwhile: Py<PyAny>,
    ) -> PyResult<Vec<u8>> {
        let jobs = threads_wanted(jobs)?;
        let batch = Batch { library: &self.0, jobs, seed, audience: Audience::Operator };
        let answer = |(index, row): (usize, &PyBackedBytes)| {
            let mut answer = Vec::with_capacity(512);
            batch.answer(first_line + index as u64, row, &mut answer);
            answer
        };
        let mut answers = Vec::new();
        if jobs.get() == 1 {
            let replay = || Ok(rows.iter().enumerate().map(answer).collect());
            answers = py.detach(|| on_large_stack(replay))?;
            meanwhile.call0(py)?;
        } else {
            let pool = pool(py, jobs)?;
            py.detach(|| {
                pool.in_place_scope(|scope| {
                    scope.spawn(|_| answers = rows.par_iter().enumerate().map(answer).collect());
                    Python::attach(|py| meanwhile.call0(py).map(drop))
                })
            })?;
        }
        Ok([b"[", &answers.join(&b',')[..], b"]"].concat())
    }
}

impl Library {
    pub(crate) fn episode(&self, id: &str) -> PyResult<Episode> {
        self.0.open(id).map_err(raise::<EpisodeError>)
    }

    fn report(
        &self,
        py: Python<'_>,
        episode: &str,
        seed: Option<u64>,
        read: impl FnOnce(&Episode) -> Result<Trace, workbench::TraceError> + Send,
    ) -> PyResult<String> {
        let replay = || {
            let episode = &self.episode(episode)?;
            let trace = read(episode).map_err(raise::<TraceError>)?;
            let seed = seed.or(trace.seed).unwrap_or(0);
            Ok(to_json(&Report::new(episode, seed, &trace.trajectory, Audience::Operator).full()))
        };
        py.detach(|| on_large_stack(replay))
    }
}

fn threads_wanted(jobs: Option<i64>) -> PyResult<NonZeroUsize> {
    let Some(jobs) = jobs else {
        return Ok(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));
    };
    let jobs = usize::try_from(jobs).ok().filter(|&it| it <= MAX_JOBS).and_then(NonZeroUsize::new);
    jobs.ok_or_else(|| raise::<PyValueError>(format!("`jobs` is a number from 1 to {MAX_JOBS}")))
}
