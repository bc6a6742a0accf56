//! Python's own dictionaries, lists and scalars as JSON.
//!
//! The `json` module takes a third as long to write a trace as the engine does to replay it, and
//! holds the GIL meanwhile.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use serde::ser::{Error, Serialize, SerializeMap, Serializer};

/// Past the engine's limit on nesting, and short of any thread's stack.
const DEPTH: usize = 100;

/// None if the value holds anything else. The `json` module then writes it, or says what is wrong.
#[pyfunction]
pub(crate) fn plain_json(value: &Bound<'_, PyAny>) -> Option<Vec<u8>> {
    let mut text = Vec::with_capacity(2048);
    serde_json::to_writer(&mut text, &Plain(value.clone(), 0)).ok().map(|()| text)
}

struct Plain<'py>(Bound<'py, PyAny>, usize);

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(value, depth) = self;
        let other = || S::Error::custom("it is not plain");
        if *depth > DEPTH {
            Err(other())
        } else if let Ok(text) = value.cast_exact::<PyString>() {
            out.serialize_str(text.to_str().map_err(|_| other())?)
        } else if let Ok(entries) = value.cast_exact::<PyDict>() {
            let mut map = out.serialize_map(None)?;
            for (key, item) in entries {
                let key = key.cast_exact::<PyString>().ok().and_then(|it| it.to_str().ok());
                map.serialize_entry(key.ok_or_else(other)?, &Plain(item, depth + 1))?;
            }
            map.end()
        } else if let Ok(items) = value.cast_exact::<PyList>() {
            out.collect_seq(items.iter().map(|item| Plain(item, depth + 1)))
        } else if let Ok(int) = value.cast_exact::<PyInt>() {
            out.serialize_i64(int.extract().map_err(|_| other())?)
        } else if let Ok(flag) = value.cast_exact::<PyBool>() {
            out.serialize_bool(flag.is_true())
        } else if let Ok(float) = value.cast_exact::<PyFloat>() {
            out.serialize_f64(Some(float.value()).filter(|it| it.is_finite()).ok_or_else(other)?)
        } else if value.is_none() {
            out.serialize_unit()
        } else {
            Err(other())
        }
    }
}
