//! Canary secrets, and finding them in text however it was encoded.

mod encoding;
mod escapes;
mod finder;
mod fold;
mod layers;
mod pieces;
mod radix;
mod secrets;
mod value;

pub use encoding::Encoding;
pub(crate) use finder::Scan;
pub use finder::{Finder, Sighting};
pub(crate) use layers::{Decoded, Peeled};
pub(crate) use pieces::{Pieces, PiecesCheckpoint};
pub(crate) use secrets::{Secret, reveals};
pub use value::Canary;
pub(crate) use value::{MARKER_START, marker};
