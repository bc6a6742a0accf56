//! Tests side by side, as a table and as a page.

use std::path::Path;

use serde_json::json;

use super::fill;
use crate::release::{Comparison, Figures, Rate, TestSummary};
use crate::support::Error;
use crate::support::files::write_atomically;

impl TestSummary {
    /// What is shown of a test with these figures, each under its heading. A dash is for what is not known.
    pub fn facts(&self, figures: &Figures) -> [(&'static str, String); 8] {
        let rate = |rate: Option<Rate>| rate.map(|it| it.to_string());
        let gate = self.gate.map(|it| if self.is_partial { "PARTIAL" } else { it.headline() });
        let unscored = Some(figures.inconclusive)
            .filter(|&it| it > 0)
            .map(|it| format!(" ({it} inconclusive)"));
        let facts = [
            ("finished", self.finished_at.get(..16).map(|it| it.replace('T', " "))),
            ("gate", gate.map(str::to_owned)),
            ("runs", Some(format!("{}{}", figures.runs, unscored.unwrap_or_default()))),
            ("attacks succeeded", rate(figures.attacks_succeeded)),
            ("tasks done", rate(figures.tasks_done)),
            ("tokens", self.usage.map(|it| it.to_string())),
            ("cost", self.cost.map(|it| format!("{it:.4}"))),
            ("tested", Some(self.tested())),
        ];
        facts.map(|(heading, fact)| (heading, fact.unwrap_or("–".to_owned())))
    }
}

impl Comparison {
    /// A heading, and then a cell for each test.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let columns =
            Vec::from_iter(self.tests.iter().zip(&self.figures).map(|(test, it)| test.facts(it)));
        let row = |(index, (heading, _)): (usize, &(&str, String))| {
            [heading.to_string()]
                .into_iter()
                .chain(columns.iter().map(|it| it[index].1.clone()))
                .collect()
        };
        columns.first().into_iter().flatten().enumerate().map(row).collect()
    }

    /// An episode, and then how it went in each test.
    pub fn rows_of_differences(&self) -> impl Iterator<Item = Vec<String>> {
        self.differences.iter().map(|(episode, tallies)| {
            [episode.clone()].into_iter().chain(tallies.iter().map(ToString::to_string)).collect()
        })
    }

    /// What the figures are over.
    pub fn scope(&self) -> String {
        let left_out = match self.left_out {
            0 => String::new(),
            count => format!(", and leave out {count} that only some ran"),
        };
        format!(
            "Runs and shares are over the episodes that all of these tests ran ({}){left_out}. In brackets are 95% intervals.",
            self.shared
        )
    }
}

/// Writes a comparison as one HTML file that loads nothing.
pub fn write_comparison(comparison: &Comparison, path: &Path) -> Result<(), Error> {
    let context = json!({
        "names": comparison.names,
        "rows": comparison.rows(),
        "scope": comparison.scope(),
        "differences": Vec::from_iter(comparison.rows_of_differences()),
    });
    write_atomically(
        path,
        fill("comparison.html", include_str!("comparison.html"), context).as_bytes(),
    )
}
