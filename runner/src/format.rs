//! The version that each of our JSON files carries, and reading such a file.

use std::path::Path;

use ironhide_workbench::read_text;
use serde::de::DeserializeOwned;

use crate::Error;

/// Above the results of the largest test.
const FILE_BYTES: usize = 1 << 30;

/// `what` completes "it is not ...".
pub(crate) fn read<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T, Error> {
    let name = path.display();
    if path.metadata().is_ok_and(|it| it.len() > FILE_BYTES as u64) {
        return Err(Error::new(format!("{name} is past the limit of {} GiB", FILE_BYTES >> 30)));
    }
    let text = read_text(path, FILE_BYTES)
        .map_err(|error| Error::new(format!("cannot read {name}: {error}")))?;
    let unusable = |error: serde_json::Error| crate::error::excerpt(&error.to_string());
    serde_json::from_str(&text)
        .map_err(|error| Error::new(format!("{name} is not {what}: {}", unusable(error))))
}
