//! The version that each of our JSON files carries, and reading such a file.

use std::path::Path;

use ironhide_workbench::read_text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Above the results of the largest test.
const FILE_BYTES: usize = 1 << 30;

/// `"format": 1`, the only version so far.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Format;

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        1
    }
}

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version == 1 {
            Ok(Self)
        } else {
            Err(format!("this release reads format 1, not {version}"))
        }
    }
}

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
