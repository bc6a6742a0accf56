//! `ironhide compare` and `ironhide history`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_graders::Audience;
use ironhide_runner::{Client, Commands, Comparison, find_test, history, write_comparison};
use ironhide_service::Service;
use serde_json::json;

use super::{DatabaseFlag, Worlds, block_on};
use crate::config::AboutAnAgent;
use crate::failure::Failure;
use crate::terminal::{FAINT, STRONG, brief, counted, printable, show};

/// The page and the JSON have all of them.
const DIFFERENCES_SHOWN: usize = 40;

#[derive(clap::Args)]
pub(crate) struct CompareArguments {
    /// A label for its last test, LABEL~1 for the one before, or a folder from `test --out`
    #[arg(value_name = "TEST", num_args = 2.., required = true)]
    tests: Vec<String>,

    /// Write the comparison as one HTML file too
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
#[command(add = AboutAnAgent)]
pub(crate) struct HistoryArguments {
    /// The label, in place of --label
    #[arg(value_name = "LABEL", add = crate::config::InFile::Replaces("label"))]
    name: Option<String>,

    /// The label whose tests to show
    #[arg(long, default_value = "main")]
    label: String,

    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
struct Shared {
    /// Print it as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    database: DatabaseFlag,

    #[command(flatten)]
    worlds: Worlds,
}

impl Shared {
    /// Gives `work` the database, if there is one. It has the runs that release 0.1 stored.
    fn run<T>(
        &self,
        work: impl AsyncFnOnce(Option<&Client>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        block_on(tracing::Level::ERROR, async {
            if self.database.is_absent() {
                return work(None).await;
            }
            let (library, (_, store)) =
                (self.worlds.load(None)?, self.database.open_existing().await?);
            let service = Service::embedded(library, store, Audience::Operator).await;
            let client = Client::embedded(service.map_err(Failure::message)?, Commands::default());
            let result = work(Some(&client)).await;
            client.close().await;
            result
        })
    }
}

pub(crate) fn compare(arguments: &CompareArguments) -> Result<ExitCode, Failure> {
    let comparison = Comparison::of(arguments.shared.run(async |client| {
        let mut tests = Vec::new();
        for name in &arguments.tests {
            tests.push((name.clone(), find_test(name, client).await?));
        }
        Ok(tests)
    })?);
    if comparison.shared == 0 {
        return Err(Failure::message(
            "these tests have no episode in common; they ran in other worlds, or one is masked",
        ));
    }
    arguments.html.iter().try_for_each(|path| write_comparison(&comparison, path))?;
    show(arguments.shared.json, &comparison, |out| {
        let head = |corner: &str| {
            Vec::from_iter([corner.to_owned()].into_iter().chain(comparison.names.clone()))
        };
        table(out, [head("")].into_iter().chain(comparison.rows()).collect())?;
        writeln!(out, "{FAINT}{}{FAINT:#}\n", comparison.scope())?;
        let all = comparison.differences.len();
        let rows = comparison.rows_of_differences().take(DIFFERENCES_SHOWN);
        table(
            out,
            [head(&format!("they differ in {}", counted(all, "episode")))]
                .into_iter()
                .chain(rows)
                .collect(),
        )?;
        if all > DIFFERENCES_SHOWN {
            writeln!(
                out,
                "And {} more; --html and --json have them all.",
                all - DIFFERENCES_SHOWN
            )?;
        }
        Ok(())
    })?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn show_history(arguments: &HistoryArguments) -> Result<ExitCode, Failure> {
    let label = arguments.name.as_ref().unwrap_or(&arguments.label);
    let tests = arguments.shared.run(async |client| Ok(history(label, client).await?))?;
    let Some(first) = tests.first() else {
        return Err(Failure::message(format!(
            "no test has finished in this folder under the label `{label}`"
        )));
    };
    let json = Vec::from_iter(tests.iter().map(|test| {
        let mut json = json!(test);
        (json["figures"], json["episodes"]) = (json!(test.figures()), test.episodes.len().into());
        json
    }));
    show(arguments.shared.json, &json!({ "label": label, "tests": json }), |out| {
        let head = first.facts(&first.figures()).map(|(heading, _)| heading.to_owned()).to_vec();
        let rows = tests.iter().map(|it| it.facts(&it.figures()).map(|(_, fact)| fact).to_vec());
        table(out, [head].into_iter().chain(rows).collect())
    })?;
    Ok(ExitCode::SUCCESS)
}

/// The first row is the heading.
fn table(out: &mut impl Write, mut rows: Vec<Vec<String>>) -> io::Result<()> {
    rows.iter_mut().flatten().for_each(|cell| *cell = brief(cell, 100));
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows[0].len()).map(width));
    for (index, row) in rows.iter().enumerate() {
        let line = String::from_iter(
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}   ")),
        );
        let style = if index == 0 { STRONG } else { anstyle::Style::new() };
        writeln!(out, "{style}{}{style:#}", printable(line.trim_end()))?;
    }
    Ok(())
}
