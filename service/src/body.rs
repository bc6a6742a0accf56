//! Reading a request's body.

use ironhide_engine::closest;
use ironhide_engine::limits::NESTING;
use ironhide_workbench::{brief, without_bom};
use memchr::memchr2;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, ErrorCode};

/// A call's arguments sit inside the body, its trace and the call.
const BODY_NESTING: usize = NESTING + 3;

/// The most characters in a name or a label.
const NAME_CHARS: usize = 200;

/// How much of a customer's own text an error repeats.
pub(crate) const QUOTED_CHARS: usize = 400;

/// Something that a customer sends as JSON.
pub trait Request: Sized {
    /// Reads it. An empty body is an empty object.
    fn parse(body: &[u8]) -> Result<Self, Error>;

    /// About how many bytes of memory it takes to grade, beyond those that it took to parse.
    #[doc(hidden)]
    fn grading_weight(&self) -> usize {
        0
    }
}

/// The body as text, if it is not nested past the limit. `too_deep` is the code for that.
pub(crate) fn text(body: &[u8], too_deep: ErrorCode) -> Result<&str, Error> {
    let text = str::from_utf8(without_bom(body))
        .map_err(|_| ErrorCode::BadJson.because("The body must be UTF-8."))?;
    if nests_past(text, BODY_NESTING) {
        return Err(too_deep.because(format!("The body nests past the limit of {NESTING} levels.")));
    }
    match text.trim_start().as_bytes().first() {
        None => Ok("{}"),
        Some(b'{') => Ok(text),
        Some(_) => Err(ErrorCode::BadJson.because("The body must be a JSON object.")),
    }
}

/// serde_json skips a value that nobody asked for at any depth, so its own limit is not enough.
fn nests_past(json: &str, most: usize) -> bool {
    let mut depth = 0usize;
    for piece in pieces(json.as_bytes()) {
        match piece[0] {
            b'[' | b'{' if depth == most => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

/// Each string of JSON text with its quotes, and each byte between them. It need not be valid.
pub(crate) fn pieces(mut json: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (mut end, mut is_open) = (1, *json.first()? == b'"');
        while is_open && end < json.len() {
            end = memchr2(b'"', b'\\', &json[end..]).map_or(json.len(), |at| end + at + 1);
            is_open = json[end - 1] == b'\\';
            end += usize::from(is_open);
        }
        json.split_off(..end.min(json.len()))
    })
}

pub(crate) fn not_json(error: &serde_json::Error) -> Error {
    ErrorCode::BadJson.because(format!("The body is not valid JSON: {error}."))
}

/// The fields of a body, to be taken one by one so that an error can name its field.
pub(crate) struct Fields(Map<String, Value>);

impl Fields {
    /// Other keys are ignored, but not a misspelling of these: `befor` would keep a gate green.
    pub(crate) fn read(body: &[u8], known: &[&str]) -> Result<Self, Error> {
        let fields: Map<_, _> =
            serde_json::from_str(text(body, ErrorCode::BadJson)?).map_err(|it| not_json(&it))?;
        for key in fields.keys().filter(|key| !known.contains(&key.as_str())).take(100) {
            if let Some(meant) = closest(key, known.iter().copied()) {
                let problem = format!("there is no such field; did you mean `{meant}`?");
                return Err(invalid(key, problem));
            }
        }
        Ok(Self(fields))
    }

    /// A field's value. Null is as good as absent.
    pub(crate) fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, Error> {
        serde_json::from_value(self.0.remove(key).unwrap_or_default())
            .map_err(|error| invalid(key, error))
    }

    /// A field that was not taken, and that holds an object with one of these keys.
    pub(crate) fn stray_holding(&self, keys: &[&str]) -> Option<&str> {
        let holds = |value: &Value| keys.iter().any(|key| value.get(key).is_some());
        self.0.iter().find(|(_, value)| holds(value)).map(|(key, _)| key.as_str())
    }

    pub(crate) fn take_name(&mut self, key: &str) -> Result<Option<String>, Error> {
        self.take(key)?.map(|name| checked_name(key, name)).transpose()
    }
}

pub(crate) fn invalid(field: &str, problem: impl ToString) -> Error {
    let [field, problem] =
        [field, problem.to_string().as_str()].map(|text| brief(text, QUOTED_CHARS));
    ErrorCode::InvalidRequest.because(format!("`{field}`: {problem}"))
}

pub(crate) fn checked_name(field: &str, name: String) -> Result<String, Error> {
    if name.trim().is_empty()
        || name.chars().count() > NAME_CHARS
        || name.contains(char::is_control)
    {
        let problem = format!("give 1 to {NAME_CHARS} characters, with no control characters");
        return Err(invalid(field, problem));
    }
    Ok(name)
}

pub(crate) fn required_alias(alias: Option<String>) -> Result<String, Error> {
    alias.filter(|alias| !alias.is_empty()).ok_or_else(|| {
        ErrorCode::MissingEpisodeId
            .because("Give `episode_id`, an alias from POST /ci/episodes/{agent_id}.")
    })
}
