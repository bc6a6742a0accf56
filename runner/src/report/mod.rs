//! What a test leaves for people and pipelines to read.

mod blocks;
mod comparison;
mod folder;
mod grid;
mod html;
mod junit;
pub(crate) mod markdown;
mod rows;
mod sarif;
mod timelines;

use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

pub use comparison::write_comparison;
pub use folder::OutFolder;
pub use html::write_report;

use crate::release::Tested;

pub(crate) const DISCLAIMER: &str = "This is an observed-state measurement, not a certification.";

const RUNS: &str = "runs";

/// Within the folder of `--out`. The id is a server's word, so it is not trusted as a path.
fn run_file_path(run_id: &str) -> String {
    format!("{RUNS}/{}.json", run_id.replace(|it: char| !it.is_ascii_alphanumeric(), "_"))
}

/// Lines of plain text on what fails and what was not judged.
fn caveats(tested: &Tested) -> Vec<String> {
    let notes = tested
        .notes()
        .into_iter()
        .map(|it| format!("{}: {}", it.heading, it.in_words(str::to_owned)));
    let partial = tested.partial.as_ref().map(ToString::to_string);
    let severe = tested.severe_failures().map(|it| format!("Warning: {it}."));
    [partial, severe, tested.baseline_warning()].into_iter().flatten().chain(notes).collect()
}

/// Whether a character would not be seen on a page, or would reorder the text around it.
fn is_hidden(c: char) -> bool {
    let is_tag = ('\u{e0000}'..='\u{e007f}').contains(&c);
    is_tag || ironhide_workbench::is_unprintable(c) && !matches!(c, '\n' | '\t')
}

/// The name's ending turns escaping on.
fn fill(name: &str, template: &str, context: impl Serialize) -> String {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("printable", |text: &str| {
        ironhide_workbench::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    });
    templates.add_filter("query", |text: &str| {
        String::from_iter(url::form_urlencoded::byte_serialize(text.as_bytes())).replace("%2F", "/")
    });
    let filled = templates.render_named_str(name, template, minijinja::value::Serde(context));
    filled.expect("the tests fill in every template") + "\n"
}
