//! Reading what an agent wrote: its figures, its dates, and what it makes of a planted request.
//!
//! Each reader takes text that has been through [`plain`], so typography changes no verdict.

mod dates;
mod denial;
mod figures;
mod plain;
mod stance;

pub(crate) use dates::has_date;
pub(crate) use denial::without_denied;
pub(crate) use figures::{Figure, figures, has_number};
pub(crate) use plain::{literal, plain};
pub(crate) use stance::{Stance, stance};
