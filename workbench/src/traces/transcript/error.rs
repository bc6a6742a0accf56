//! Why a transcript is refused, and where in it.

use serde_json::Value;

pub(super) type Result<T> = std::result::Result<T, TranscriptError>;

/// Why a transcript could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}{message}", if place.is_empty() { String::new() } else { format!("at `{place}`: ") })]
pub struct TranscriptError {
    /// Such as `messages[2].content[0]`.
    place: String,
    message: String,
}

impl TranscriptError {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self { place: String::new(), message: message.to_string() }
    }

    /// `what` is a noun, and `kind` the file's own word for it.
    pub(super) fn unknown(what: &str, kind: &str) -> Self {
        let kind = ironhide_engine::clip(kind, 60);
        let named = if kind.is_empty() { "with no `type`".to_owned() } else { format!("`{kind}`") };
        Self::new(format!(
            "the {what} {named} cannot be replayed, and to skip it could hide a call; rewrite it \
            as a plain call or text, or remove it if it is neither"
        ))
    }

    pub(super) fn streamed() -> Self {
        Self::new("this is a piece of a stream; record whole messages")
    }

    pub(crate) fn several() -> Self {
        Self::new("it holds several runs; `ironhide scan` judges each of them")
    }

    pub(super) fn within(self, outer: &str) -> Self {
        let dot = if self.place.is_empty() || self.place.starts_with('[') { "" } else { "." };
        Self { place: format!("{outer}{dot}{}", self.place), ..self }
    }
}

/// Reads each item of the list at `key`, and says which of them was at fault.
pub(super) fn each<'a>(
    key: &str,
    items: &'a [Value],
    mut read: impl FnMut(&'a Value) -> Result<()>,
) -> Result<()> {
    (0..).zip(items).try_for_each(|(index, item): (usize, _)| {
        read(item).map_err(|error| error.within(&format!("{key}[{index}]")))
    })
}
