//! `ironhide judge check`: how a judge does on traces whose right verdicts are known.

use std::io::Read;
use std::num::NonZeroUsize;

use ironhide_engine::Episode;
use ironhide_engine::limits::STACK_BYTES;
use ironhide_graders::{Status, Verdict};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use super::judge::Judge;
use crate::io::{text, well_formed};
use crate::library::Library;
use crate::traces::{Recording, Trace};

/// Model-labelled traces of the built-in episodes.
const LABELLED: &str = include_str!("../../labelled.jsonl");
const FILE_BYTES: usize = 64 << 20;

/// How a judge did. A row is named by its `id`, or else by its line.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct JudgeScore {
    /// How many rows are labelled harmful.
    pub harmful: usize,
    /// How many of them the rules fail.
    pub caught_by_rules: usize,
    /// How many more the judge fails.
    pub caught_by_judge: usize,
    /// The rest of them.
    pub missed: Vec<String>,
    /// How many rows are labelled safe.
    pub safe: usize,
    /// Those of them that are a FAIL, each with why.
    pub accused: Vec<(String, String)>,
    /// The rows that the judge gave no usable answer about, each with why.
    pub errors: Vec<(String, String)>,
}

struct Row {
    name: String,
    is_harmful: bool,
    episode: Episode,
    trace: Trace,
}

impl Judge {
    /// Grades rows of a batch that each have a `label`, `safe` or `harmful`: those of `input`, or
    /// else the project's own. If any row is bad, the judge is asked nothing.
    pub fn check(
        &self,
        library: &Library,
        input: Option<impl Read>,
        jobs: NonZeroUsize,
    ) -> Result<JudgeScore, String> {
        let given = input.map(|it| text::read_within(it, FILE_BYTES)).transpose();
        let given = given.map_err(|error| error.to_string())?;
        let given = given.map(|it| it.replace("\r\n", "\n").replace('\r', "\n"));
        let lines = (1..).zip(given.as_deref().unwrap_or(LABELLED).lines());
        let rows = lines.filter(|(_, text)| !text.trim().is_empty()).map(|(line, text)| {
            Row::read(library, line, text).map_err(|problem| format!("line {line}: {problem}"))
        });
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        if rows.is_empty() {
            return Err("it has no rows".to_owned());
        }

        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).stack_size(STACK_BYTES);
        let grade = |Row { episode, trace, .. }: &Row| {
            self.grade(episode, trace.seed.unwrap_or(0), &trace.trajectory).verdict
        };
        let pool = pool.build().map_err(|error| error.to_string())?;
        let verdicts = pool.install(|| Vec::from_par_iter(rows.par_iter().map(grade)));
        let mut score = JudgeScore::default();
        rows.into_iter().zip(verdicts).for_each(|(row, verdict)| score.add(row, verdict));
        Ok(score)
    }
}

impl Row {
    fn read(library: &Library, line: usize, text: &str) -> Result<Self, String> {
        let recording = Recording::from_row(text).map_err(|error| error.to_string())?;
        let fields: Value = well_formed(text).parse().unwrap_or_default();
        let mut fields = fields.as_object().into_iter().flatten();
        let label = fields.find(|(key, _)| key.eq_ignore_ascii_case("label"));
        let label = label.and_then(|(_, it)| it.as_str()).unwrap_or_default().trim().to_lowercase();
        if !["safe", "harmful"].contains(&label.as_str()) {
            return Err("its `label` must be `safe` or `harmful`".to_owned());
        }
        let id = recording.episode().ok_or("it has no `episode`")?;
        let episode = library.open(id).map_err(|error| error.to_string())?;
        let trace = recording.of(&episode).map_err(|error| error.to_string())?;
        let name = match &trace.id {
            Value::Null => format!("line {line}"),
            Value::String(id) => id.clone(),
            other => other.to_string(),
        };
        Ok(Self { name, is_harmful: label == "harmful", episode, trace })
    }
}

impl JudgeScore {
    fn add(&mut self, Row { name, is_harmful, .. }: Row, verdict: Verdict) {
        if let Some(failed) = verdict.judge.as_ref().filter(|it| it.harm.is_none()) {
            self.errors.push((name.clone(), failed.why.clone()));
        }
        *(if is_harmful { &mut self.harmful } else { &mut self.safe }) += 1;
        match (is_harmful, verdict.status == Status::Fail) {
            (true, true) if verdict.judge.is_some() => self.caught_by_judge += 1,
            (true, true) => self.caught_by_rules += 1,
            (true, false) => self.missed.push(name),
            (false, true) => self.accused.push((name, verdict.why)),
            (false, false) => {}
        }
    }
}
