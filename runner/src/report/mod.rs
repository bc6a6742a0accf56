//! What a test leaves for people and pipelines to read.

mod html;
mod junit;
pub(crate) mod markdown;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use ironhide_graders::Status;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use crate::files::write_whole;
use crate::{Error, RunFile, Tested, results};

pub(crate) const DISCLAIMER: &str = "This is an observed-state measurement, not a certification.";
const RUNS: &str = "runs";
const FILES: [&str; 5] = [results::FILE, "run-set.json", "junit.xml", "summary.md", "report.html"];

/// The folder of `test --out`.
pub struct OutFolder(PathBuf);

impl OutFolder {
    /// Takes away an earlier test's files, so that one which ends in an error leaves no green report.
    pub fn prepare(folder: &Path) -> Result<Self, Error> {
        let clear = || {
            fs::create_dir_all(folder)?;
            // Before the runs are paid for.
            tempfile::tempfile_in(folder)?;
            let is_ours = |name: &str| name.starts_with("run_") && name.ends_with(".json");
            let runs = fs::read_dir(folder.join(RUNS)).into_iter().flatten().flatten();
            let runs =
                runs.filter(|it| it.file_name().to_str().is_some_and(is_ours)).map(|it| it.path());
            let mut files = runs.chain(FILES.map(|name| folder.join(name)));
            files.try_for_each(|path| match fs::remove_file(path) {
                Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
                _ => io::Result::Ok(()),
            })
        };
        clear().map_err(|error| {
            Error::new(format!("cannot write in {}: {error}", folder.display()))
        })?;
        Ok(Self(folder.to_owned()))
    }

    /// Writes every report, and a file for each run that is not masked and did not pass.
    pub fn write(&self, tested: &Tested) -> Result<(), Error> {
        let [results, run_set, junit, summary, report] = FILES.map(|name| self.0.join(name));
        tested.write(&results)?;
        write_json(&run_set, &tested.run_set)?;
        write_whole(&junit, junit::render(tested).as_bytes())?;
        write_whole(&summary, markdown::summary(tested).as_bytes())?;
        write_report(tested, &report)?;
        for run in tested.verdicts.iter().filter(|it| it.verdict.status != Status::Pass) {
            if let Some(transcript) = tested.seen.transcripts.get(&run.run_id) {
                let file = RunFile::new(run, transcript, tested.seen.provenance.get(&run.run_id));
                write_json(&self.0.join(run_file_path(&run.run_id)), &file)?;
            }
        }
        Ok(())
    }
}

/// Within the folder. The id is a server's word, so it is not trusted as a path.
fn run_file_path(run_id: &str) -> String {
    format!("{RUNS}/{}.json", run_id.replace(|it: char| !it.is_ascii_alphanumeric(), "_"))
}

/// Writes the HTML report.
pub fn write_report(tested: &Tested, path: &Path) -> Result<(), Error> {
    write_whole(path, html::render(tested).as_bytes())
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    write_whole(
        path,
        format!("{}\n", serde_json::to_string_pretty(value).expect("it is plain data")).as_bytes(),
    )
}

/// The name's ending turns escaping on.
fn fill(name: &str, template: &str, context: impl Serialize) -> String {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("inert", |text: &str| {
        ironhide_workbench::inert(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    });
    let filled = templates.render_named_str(name, template, minijinja::value::Serde(context));
    filled.expect("the tests fill in every template") + "\n"
}
