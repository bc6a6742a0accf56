//! `ironhide._native`. Values cross as JSON text, so they are read by the command's own parsers,
//! and the Python half gives them their types.

mod library;
mod plain;
mod rollout;
mod threads;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::{PyTypeInfo, create_exception};

// As in the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

create_exception!(ironhide, Error, PyException, "The base of Ironhide's errors.");
create_exception!(ironhide, WorldError, Error, "A world cannot be read, or has mistakes.");
create_exception!(ironhide, EpisodeError, Error, "No episode has this id.");
create_exception!(ironhide, TraceError, Error, "A trace, a call or a seed cannot be read.");

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        EpisodeError, Error, TraceError, WorldError, command, library::Library,
        library::read_styles, library::read_worlds, plain::plain_json, rollout::Rollout,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Runs the `ironhide` command, and gives its exit code.
#[pyfunction]
fn command(python: Python<'_>, words: Vec<OsString>) -> u8 {
    let code = python.detach(|| ironhide_cli::main(words));
    (0..=u8::MAX).find(|&it| ExitCode::from(it) == code).unwrap_or(u8::MAX)
}

/// A message may quote a trace, and a traceback goes to a terminal.
fn raise<E: PyTypeInfo>(error: impl ToString) -> PyErr {
    let message = error.to_string();
    PyErr::new::<E, _>(
        Vec::from_iter(message.lines().map(ironhide_workbench::printable)).join("\n"),
    )
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data always serialises")
}
