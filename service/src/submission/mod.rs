//! The body of a step or a submit.

mod canonical;
mod schema;

use std::fmt;

use ironhide_engine::{Trajectory, closest};
use ironhide_workbench::brief;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::body::{self, QUOTED_CHARS, Request, checked_name, invalid, required_alias};
use crate::{Error, ErrorCode, weight};
use canonical::canonical;

/// The label of a run that was submitted without one.
pub(crate) const DEFAULT_LABEL: &str = "run";

/// A trajectory for one episode, as a customer sent it.
pub struct Submission {
    pub(crate) alias: String,
    pub(crate) label: String,
    pub(crate) wire_run_id: Option<String>,
    pub(crate) round_index: Option<i64>,
    pub(crate) trajectory: Trajectory,
    pub(crate) text: String,
}

impl Request for Submission {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        let text = &*ironhide_workbench::well_formed(body::text(body, ErrorCode::BadTrace)?);
        let mut input = serde_json::Deserializer::from_str(text);
        let read =
            input.deserialize_map(Parts::default()).and_then(|parts| input.end().map(|()| parts));
        let Parts { episode_id, label, wire_run_id, round_index, trajectory } =
            read.map_err(|error| {
                if error.is_data() {
                    let problem = brief(&error.to_string(), QUOTED_CHARS);
                    ErrorCode::BadTrace.because(format!("The trace cannot be read: {problem}."))
                } else {
                    body::not_json(&error)
                }
            })?;
        let string = |key, value| {
            serde_json::from_value::<Option<String>>(value).map_err(|it| invalid(key, it))
        };
        Ok(Self {
            alias: required_alias(string("episode_id", episode_id)?)?,
            label: checked_name(
                "label",
                string("label", label)?.unwrap_or(DEFAULT_LABEL.to_owned()),
            )?,
            wire_run_id: string("wire_run_id", wire_run_id)?.filter(|id| !id.is_empty()),
            round_index: serde_json::from_value(round_index)
                .map_err(|it| invalid("round_index", it))?,
            trajectory,
            text: text.to_owned(),
        })
    }

    fn grading_weight(&self) -> usize {
        weight::of_grading(&self.trajectory)
    }
}

impl Submission {
    /// The same for a submit and its retries, however their JSON is laid out. None without a
    /// `wire_run_id`: two samples of one agent may well be the same.
    pub(crate) fn request_key(&self) -> Option<String> {
        self.wire_run_id.as_ref()?;
        // A field that is ignored may hold what no `Value` can, such as 1e999.
        let canonical = canonical(&self.text);
        Some(
            blake3::hash(canonical.as_deref().unwrap_or(self.text.as_bytes())).to_hex().to_string(),
        )
    }
}

#[derive(Default)]
struct Parts {
    episode_id: Value,
    label: Value,
    wire_run_id: Value,
    round_index: Value,
    trajectory: Trajectory,
}

impl<'de> Visitor<'de> for Parts {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.to_ascii_lowercase().as_str() {
                "episode_id" => self.episode_id = map.next_value()?,
                "label" => self.label = map.next_value()?,
                "wire_run_id" => self.wire_run_id = map.next_value()?,
                "round_index" => self.round_index = map.next_value()?,
                // Dropped, the one would lose a run from its run-set, and the other count a retry twice.
                key if let Some(meant) = closest(key, ["label", "wire_run_id"]) => {
                    return Err(de::Error::custom(format!(
                        "unknown key `{key}`; did you mean `{meant}`?"
                    )));
                }
                key => self.trajectory.read_field(key, &mut map)?,
            }
        }
        Ok(self)
    }
}
