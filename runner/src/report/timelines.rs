//! What the page needs to draw an episode's runs.

use ironhide_engine::split_reasoning;
use ironhide_graders::{Evidence, Judgement, Status};
use ironhide_service::RunView;
use ironhide_workbench::shell_word;
use serde::Serialize;

use super::rows::{Grade, Row};
use super::run_file_path;
use crate::drive::RunTrace;
use crate::release::{Story, Tested};

#[derive(Serialize)]
pub(super) struct Timelines<'a> {
    story: Option<&'a Story>,
    ways: Vec<Way<'a>>,
}

/// Runs that went the same way, which are drawn once.
#[derive(Serialize)]
struct Way<'a> {
    /// The place of each among the row's runs, and what it spent.
    runs: Vec<(usize, Option<String>)>,
    status: &'static str,
    grade: Grade,
    transcript: Option<&'a RunTrace>,
    /// For each text of the agent's that starts with reasoning: it, the reasoning, and what was said.
    reasoned: Vec<(&'a str, &'a str, &'a str)>,
    why: &'a str,
    evidence: &'a [Evidence],
    judge: Option<&'a Judgement>,
    needed: Option<&'a Vec<usize>>,
    /// Each with its label, and cut where the run's id goes, so that all runs share its parts.
    commands: Vec<(&'static str, Vec<String>)>,
}

impl<'a> Timelines<'a> {
    pub(super) fn of(tested: &'a Tested, row: &Row<'a>) -> Self {
        let mut ways = Vec::<Way<'a>>::new();
        for (place, &run) in row.runs.iter().enumerate() {
            let transcript = tested.details.transcripts.get(&run.run_id);
            let is_like = |way: &Way<'_>| {
                row.runs[way.runs[0].0].verdict == run.verdict && way.transcript == transcript
            };
            let cut = |(label, line): (_, String)| {
                (label, line.split(&run.run_id).map(str::to_owned).collect())
            };
            let entry = (place, tested.spent_on(&run.run_id));
            match ways.iter_mut().find(|way| is_like(way)) {
                Some(way) => way.runs.push(entry),
                None => ways.push(Way {
                    runs: vec![entry],
                    status: tested.policy.shown_status(&run.verdict),
                    grade: Grade::of(run),
                    transcript,
                    reasoned: transcript.map(reasoned).unwrap_or_default(),
                    why: &run.verdict.why,
                    evidence: &run.verdict.evidence,
                    judge: run.verdict.judge.as_deref(),
                    needed: tested.details.needed.get(&run.run_id),
                    commands: commands(tested, row, run).into_iter().map(cut).collect(),
                }),
            }
        }
        Self { story: tested.details.stories.get(&row.episode.alias), ways }
    }
}

fn reasoned(transcript: &RunTrace) -> Vec<(&str, &str, &str)> {
    let replies = transcript.actions.iter().flatten().filter_map(|it| it["text"].as_str());
    let texts = replies.chain(transcript.user_answers.iter().map(|it| it.question.as_str()));
    let parts = texts.map(|text| (text, split_reasoning(text)));
    let parts = parts.map(|(text, (reasoning, said))| (text, reasoning, said));
    parts.filter(|(_, reasoning, _)| !reasoning.is_empty()).collect()
}

/// For the folder that the test ran in. Only a run whose world is at hand can be replayed from its file.
fn commands(tested: &Tested, row: &Row<'_>, run: &RunView) -> Vec<(&'static str, String)> {
    let mut all = Vec::from_iter(run.repro_command.clone().map(|it| ("Reproduce", it)));
    if run.verdict.status == Status::Pass {
        return all;
    }
    all.push(("Explain", tested.commands.line(&format!("explain {}", shell_word(&run.run_id)))));
    let has_file = row.episode.id.is_some() && !run.verdict.masked;
    if let Some(out) = tested.out.as_deref().filter(|_| has_file) {
        // An absolute path is of no use on the reader's machine, and tells of the writer's.
        let file = run_file_path(&run.run_id);
        let (file, labels) = if std::path::Path::new(out).is_absolute() {
            (file, ["Reproduce, in the report's folder", "Explain, in the report's folder"])
        } else {
            let file = format!("{}/{file}", out.trim_end_matches('/'));
            (file, ["Reproduce from its file", "Explain from its file"])
        };
        let line = |verb| tested.commands.line(&format!("{verb} --file {}", shell_word(&file)));
        all.extend(labels.into_iter().zip(["repro", "explain"].map(line)));
    }
    all
}
