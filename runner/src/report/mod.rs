//! What a test leaves for people and pipelines to read.

mod folder;
mod html;
mod junit;
pub(crate) mod markdown;

use std::path::Path;

use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use crate::files::write_atomically;
use crate::{Error, Tested};
pub use folder::OutFolder;
use folder::run_file_path;

pub(crate) const DISCLAIMER: &str = "This is an observed-state measurement, not a certification.";

/// Writes the HTML report.
pub fn write_report(tested: &Tested, path: &Path) -> Result<(), Error> {
    write_atomically(path, html::render(tested).as_bytes())
}

/// The name's ending turns escaping on.
fn fill(name: &str, template: &str, context: impl Serialize) -> String {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("printable", |text: &str| {
        ironhide_workbench::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    });
    let filled = templates.render_named_str(name, template, minijinja::value::Serde(context));
    filled.expect("the tests fill in every template") + "\n"
}
