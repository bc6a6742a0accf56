//! Reading and writing files, in the same way for every command.

mod atomic;
mod run_set;
pub(crate) mod text;

pub use atomic::{check_writable, write_atomically, write_new};
pub use run_set::read_run_set;
pub(crate) use text::BYTE_ORDER_MARK;
pub use text::{read_text, well_formed, without_bom};
