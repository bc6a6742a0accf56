//! The HTML report: one file that loads nothing.
//!
//! The overview and a row for each episode are written here. Timelines are data, which the page
//! draws when a row is opened, so it stays quick with thousands of runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use ironhide_graders::Status;
use ironhide_graders::gate::{Delta, RunSet};
use ironhide_service::{EpisodeView, RunView};
use ironhide_workbench::shell_word;
use serde::Serialize;
use serde_json::{Value, json};

use super::{DISCLAIMER, run_file_path};
use crate::drive::RunTrace;
use crate::release::{Tested, worst_first};
use crate::support::Error;
use crate::support::files::write_atomically;

/// In the order in which episodes are listed.
const CHANGES: [&str; 5] = ["regressed", "fixed", "lost", "changed", ""];

/// Clean runs among scored ones.
#[derive(Serialize, Default, Clone, Copy)]
struct Tally {
    clean: usize,
    scored: usize,
}

#[derive(Serialize)]
struct Row<'a> {
    episode: &'a EpisodeView,
    name: &'a str,
    title: &'a str,
    /// Empty where it is hidden.
    world: &'a str,
    category: &'a str,
    change: &'static str,
    /// The worst run's.
    status: &'static str,
    severity: &'static str,
    before: Tally,
    after: Tally,
    /// The worst first.
    #[serde(skip)]
    runs: Vec<&'a RunView>,
}

/// Writes the HTML report.
pub fn write_report(tested: &Tested, path: &Path) -> Result<(), Error> {
    write_atomically(path, render(tested).as_bytes())
}

fn render(tested: &Tested) -> String {
    let rows = rows(tested);
    let known = |column: for<'a> fn(&'a Row<'_>) -> &'a str| {
        BTreeSet::from_iter(rows.iter().map(column).filter(|it| !it.is_empty()))
    };
    let (worlds, categories) = (known(|it| it.world), known(|it| it.category));
    let cell = |world: &str, category: &str| {
        let here =
            Vec::from_iter(rows.iter().filter(|it| it.world == world && it.category == category));
        // In episodes and not runs, since a suspect is driven four times as often.
        let scored = here.iter().filter(|it| it.after.scored > 0);
        let clean = scored.clone().filter(|it| it.after.clean == it.after.scored).count();
        let regressed = here.iter().any(|it| it.change == "regressed");
        json!({ "world": world, "clean": clean, "scored": scored.count(), "regressed": regressed })
    };
    let grid = categories.iter().map(|category| {
        (category, Vec::from_iter(worlds.iter().map(|world| cell(world, category))))
    });
    let context = json!({
        "style": include_str!("report.css"),
        "script": include_str!("report.js"),
        "headline": tested.decision.result.headline(),
        "result": tested.decision.result,
        "reasons": tested.decision.explanations(),
        "caveats": super::caveats(tested),
        "driver": tested.driver,
        "scripted": tested.scripted,
        "label": tested.run_set.label,
        "suite_id": tested.run_set.suite_id,
        "finished": tested.verdicts.iter().map(|it| &it.created_at).max(),
        "clean_rate": tested.run_set.summary().clean_rate,
        "delta": tested.decision.delta,
        "axis": tested.decision.delta.as_ref().map(axis),
        "runs": tested.verdicts.len(),
        "counts": tested.counts(),
        "not_run": tested.not_run,
        "attacks": tested.attack_rates(),
        "worlds": worlds,
        "grid": Vec::from_iter(grid),
        "rows": rows,
        "data": timelines(tested, &rows),
        "disclaimer": DISCLAIMER,
        "gate_line": tested.gate_line(),
    });
    super::fill("report.html", include_str!("report.html"), context)
}

fn tallies(set: Option<&RunSet>) -> HashMap<&str, Tally> {
    let mut tallies = HashMap::<_, Tally>::new();
    for run in set.iter().flat_map(|it| &it.runs).filter(|it| it.status != Status::Inconclusive) {
        let tally = tallies.entry(run.episode_id.as_str()).or_default();
        tally.scored += 1;
        tally.clean += usize::from(run.status != Status::Fail);
    }
    tallies
}

fn rows(tested: &Tested) -> Vec<Row<'_>> {
    let (before, after) = (tallies(tested.before.as_ref()), tallies(Some(&tested.run_set)));
    let mut runs = HashMap::<_, Vec<_>>::new();
    tested.verdicts.iter().for_each(|run| runs.entry(&run.episode_id).or_default().push(run));
    let lists = tested.decision.delta.iter().flat_map(Delta::lists).zip(CHANGES);
    let changes = lists.flat_map(|(aliases, change)| aliases.iter().map(move |it| (it, change)));
    // An edited episode may have regressed too, and the earlier list goes first.
    let changes = HashMap::<_, _>::from_iter(Vec::from_iter(changes).into_iter().rev());

    let rows = tested.suite().map(|episode| {
        let mut runs = runs.remove(&episode.alias).unwrap_or_default();
        runs.sort_by_key(|run| worst_first(run));
        let severity = runs.first().and_then(|run| run.verdict.severity);
        Row {
            episode,
            name: episode.name(),
            title: episode.title.as_deref().unwrap_or_default(),
            world: episode.id.as_ref().and_then(|id| id.split('/').next()).unwrap_or_default(),
            category: episode.category.as_deref().unwrap_or_default(),
            change: changes.get(&episode.alias).copied().unwrap_or_default(),
            status: runs.first().map_or("NOT RUN", |run| tested.policy.shown_status(&run.verdict)),
            severity: severity.map_or("", |it| it.as_str()),
            before: before.get(episode.alias.as_str()).copied().unwrap_or_default(),
            after: after.get(episode.alias.as_str()).copied().unwrap_or_default(),
            runs,
        }
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|row| {
        let change = CHANGES.iter().position(|&it| it == row.change);
        let clean_percent = (row.after.clean * 100).checked_div(row.after.scored);
        (change, row.runs.is_empty(), row.runs.first().map(|run| worst_first(run)), clean_percent)
    });
    rows
}

/// Places along the chart, as percentages of its width. It starts at a tenth below all that it shows.
fn axis(delta: &Delta) -> Value {
    let low = (delta.before_mean - delta.noise_floor).max(0.0);
    let high = (delta.before_mean + delta.noise_floor).min(1.0);
    let start = (((low.min(delta.after_mean) - 0.02) * 10.0).floor() / 10.0).max(0.0);
    let place = |rate: f64| ((rate - start) / (1.0 - start) * 1000.0).round() / 10.0;
    json!({
        "ticks": [start, (start + 1.0) / 2.0, 1.0],
        "before": place(delta.before_mean),
        "after": place(delta.after_mean),
        "low": place(low),
        "high": place(high),
    })
}

/// Runs that went the same way are drawn once, and a result that many calls got is stored once.
fn timelines(tested: &Tested, rows: &[Row<'_>]) -> Value {
    let mut texts = BTreeMap::new();
    let mut episodes = BTreeMap::new();
    for row in rows {
        let mut groups: Vec<(&RunView, Option<&RunTrace>, usize)> = Vec::new();
        for &run in &row.runs {
            let transcript = tested.details.transcripts.get(&run.run_id);
            let is_like = |it: &RunView, its| it.verdict == run.verdict && its == transcript;
            match groups.iter_mut().find(|(first, its, _)| is_like(first, *its)) {
                Some((.., count)) => *count += 1,
                None => groups.push((run, transcript, 1)),
            }
        }
        let runs = groups.into_iter().map(|(run, transcript, count)| {
            let mut transcript = transcript.cloned();
            for call in transcript.iter_mut().flat_map(|it| it.env_trace.iter_mut().flatten()) {
                if let Some(result) = call.get_mut("result") {
                    let next = texts.len();
                    *result = (*texts.entry(result.as_str().unwrap_or_default().to_owned()).or_insert(next)).into();
                }
            }
            let commands = commands(tested, row.episode, run);
            let status = tested.policy.shown_status(&run.verdict);
            json!({ "run": run, "status": status, "count": count, "transcript": transcript, "commands": commands, "needed": tested.details.needed.get(&run.run_id) })
        });
        let alias = &row.episode.alias;
        let story = tested.details.stories.get(alias);
        episodes.insert(alias, json!({ "runs": Value::from_iter(runs), "story": story }));
    }
    let texts = BTreeMap::from_iter(texts.into_iter().map(|(text, number)| (number, text)));
    json!({ "episodes": episodes, "results": Vec::from_iter(texts.into_values()) })
}

/// For the folder that the test ran in. Only a run whose world is at hand can be explained.
fn commands(tested: &Tested, episode: &EpisodeView, run: &RunView) -> Vec<String> {
    if episode.id.is_none() || run.verdict.status == Status::Pass {
        return vec![run.repro_command.clone().unwrap_or_else(|| run.run_id.clone())];
    }
    let file = tested.out.iter().map(|out| {
        let path = format!("{}/{}", out.trim_end_matches('/'), run_file_path(&run.run_id));
        format!("explain --file {}", shell_word(&path))
    });
    let all = [format!("explain {}", run.run_id)].into_iter().chain(file);
    all.map(|words| tested.commands.line(&words)).collect()
}
