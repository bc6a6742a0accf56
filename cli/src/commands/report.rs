//! `ironhide report`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_runner::{Tested, write_report};
use serde_json::json;

use super::{block_on, stop_signal};
use crate::failure::Failure;
use crate::terminal::{printable, show};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A folder from `test --out`, or its results.json [default: the latest test in this folder]
    results: Option<PathBuf>,

    /// The file to write, or a folder for it
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,

    /// Print the file's path as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let out = &arguments.out;
    let path = if out.is_dir() { out.join("report.html") } else { out.clone() };
    let tested = Tested::read(arguments.results.as_deref())?;
    block_on(tracing::Level::ERROR, async {
        // Ctrl-C is held off, or it would leave a temporary file behind.
        let _signals = stop_signal()?;
        Ok(write_report(&tested, &path)?)
    })?;
    let path = path.to_string_lossy();
    let wrote = printable(&path);
    show(arguments.json, &json!({ "path": path }), |out| writeln!(out, "Wrote {wrote}."))?;
    Ok(ExitCode::SUCCESS)
}
