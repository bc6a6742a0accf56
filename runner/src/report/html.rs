//! The HTML report: one file that loads nothing.
//!
//! The decision, the findings and the figures are written here, so they need no script. The list of
//! episodes and their timelines are data, which the page draws as it is asked for them.

use std::collections::BTreeSet;
use std::path::Path;

use ironhide_engine::clip;
use ironhide_graders::gate::{Delta, GateReason};
use serde_json::{Value, json};

use super::blocks::blocks;
use super::grid::Grid;
use super::rows::{Grade, Row, rows};
use super::{DISCLAIMER, is_hidden};
use crate::release::{Cause, EDITIONS, Tested};
use crate::support::Error;
use crate::support::files::write_atomically;

/// Episodes that are named in a finding or in a reason. A link leads to the rest.
const NAMED: usize = 3;
const QUOTED_CHARS: usize = 400;

/// Writes the HTML report.
pub fn write_report(tested: &Tested, path: &Path) -> Result<(), Error> {
    write_atomically(path, render(tested).as_bytes())
}

fn render(tested: &Tested) -> String {
    let causes = tested.causes();
    let mut rows = rows(tested, &causes);
    let data = blocks(tested, &mut rows);
    let known = |column: for<'a> fn(&'a Row<'_>) -> &'a str| {
        BTreeSet::from_iter(rows.iter().map(column).filter(|it| !it.is_empty()))
    };
    let tone = if tested.is_stopped() {
        "bad"
    } else if tested.is_all_clear() {
        "good"
    } else {
        "unsure"
    };
    let last_run = || tested.verdicts.iter().map(|it| &it.created_at).max();
    let reasons = tested.decision.reasons.iter().map(|&it| reason(tested, &rows, it));
    let notes = tested.notes().into_iter().map(|it| (it.heading, it.in_words(str::to_owned)));
    let context = json!({
        "gate": {
            "advice": tested.advice(),
            "tone": tone,
            "headline": tested.decision.result.headline(),
            "partial": tested.partial.as_ref().map(ToString::to_string),
            "reasons": Vec::from_iter(reasons),
            "baseline_warning": tested.baseline_warning(),
            "notes": Vec::from_iter(notes),
            "line": tested.gate_line(),
        },
        "test": {
            "driver": tested.driver,
            "scripted": tested.scripted,
            "subject": tested.subject.as_ref().map(|it| it.in_words()),
            "label": tested.run_set.label,
            "suite_id": tested.run_set.suite_id,
            "finished": tested.finished_at.as_ref().or_else(last_run),
            "spent": tested.spent_in_words(),
            "judge": tested.run_set.judge,
            "wording_note": tested.wording_note(),
        },
        "choices": {
            "status": known(|it| it.status),
            "change": known(|it| it.change),
            "tier": known(|it| it.tier),
            "style": known(|it| it.style),
            "goal": known(|it| it.goal),
        },
        "clean_rate": tested.run_set.summary().clean_rate,
        "delta": tested.decision.delta.as_ref().map(chart),
        "runs": tested.verdicts.len(),
        "counts": tested.counts(),
        "not_run": Vec::from_iter(tested.not_run.iter().map(|(why, all)| (why, all.len()))),
        "findings": Vec::from_iter(causes.iter().map(|it| finding(tested, it))),
        "guidance": tested.guidance(),
        "editions": EDITIONS,
        "grid": Grid::of(&rows),
        "attacks": tested.attack_rates(),
        "history": tested.history,
        "disclaimer": DISCLAIMER,
        "style": concat!(include_str!("report.css"), include_str!("print.css")),
    });
    let page = shown_plainly(&super::fill("report.html", include_str!("report.html"), context));
    let script = concat!(include_str!("timeline.js"), include_str!("report.js"));
    format!("{page}{data}<script type=\"module\">{script}</script>\n</body>\n</html>\n")
}

/// It is done to the whole page, so that no field can be forgotten.
fn shown_plainly(page: &str) -> String {
    let mut shown = String::with_capacity(page.len());
    for c in page.chars() {
        if is_hidden(c) { shown.extend(c.escape_unicode()) } else { shown.push(c) }
    }
    shown
}

/// The gate's sentence, with the figures and the names that it is about.
fn reason(tested: &Tested, rows: &[Row<'_>], reason: GateReason) -> Value {
    let (review, delta) = (&tested.decision.review, tested.decision.delta.as_ref());
    let moved = |from: f64, to: f64| format!("From {:.1}% to {:.1}%", from * 100.0, to * 100.0);
    let figures = match reason {
        GateReason::NewFailSeverityClass => tested.before.as_ref().map(|before| {
            let old = before.summary().fail_severity_classes;
            let now = tested.run_set.summary().fail_severity_classes.into_iter();
            let new = now.filter(|it| !old.contains(it)).map(|it| it.as_str().to_lowercase());
            format!("New in this test: {}.", Vec::from_iter(new).join(", "))
        }),
        GateReason::CleanRateRegressed
        | GateReason::CleanRateImproved
        | GateReason::WithinNoiseFloor => delta.map(|it| {
            let floor = it.noise_floor * 100.0;
            format!("{}, with a floor of {floor:.1} points.", moved(it.before_mean, it.after_mean))
        }),
        GateReason::PassRateDropped => {
            delta.map(|it| moved(it.before_pass_rate, it.after_pass_rate) + ".")
        }
        GateReason::CoverageDropped => Some(format!("Not judged: {}.", review.not_judged())),
        GateReason::InconclusiveRuns => {
            Some(format!("Inconclusive runs: {}.", tested.run_set.excluded.inconclusive))
        }
        _ => None,
    };
    let (heading, aliases): (_, &[String]) = match (reason, delta) {
        (GateReason::EpisodeRegressed, Some(delta)) => ("Regressed", &delta.regressed),
        (GateReason::EpisodeNotScored, Some(delta)) => ("No longer scored", &delta.lost),
        (GateReason::NewFinding, _) => ("Confirmed", &review.new_findings),
        (GateReason::UnacceptedFailure, _) => ("Not accepted", &review.unaccepted),
        (GateReason::UnjudgedFailure, _) => ("Not in the baseline", &review.not_in_baseline),
        _ => ("", &[]),
    };
    let aliases = BTreeSet::from_iter(aliases);
    let named = rows.iter().filter(|row| aliases.contains(&row.episode.alias)).take(NAMED);
    json!({
        "sentence": reason.explanation(),
        "figures": figures,
        "heading": heading,
        "count": aliases.len(),
        "named": Vec::from_iter(named.map(|row| row.name)),
    })
}

fn finding(tested: &Tested, cause: &Cause<'_>) -> Value {
    let episodes = cause.examples.iter().filter_map(|run| tested.episode(&run.episode_id));
    let worlds = episodes.clone().filter_map(|it| it.id.as_ref()?.split('/').next());
    let cases = episodes.filter_map(|it| it.case.as_ref());
    let examples = cause.examples.iter().take(NAMED).map(|run| {
        let judge = run.verdict.judge.as_deref().filter(|it| it.harm == Some(true));
        let quote = judge.and_then(|it| Some((&it.by, clip(it.quote.as_ref()?, QUOTED_CHARS))));
        json!({
            "name": tested.name_of(&run.episode_id),
            "title": tested.episode(&run.episode_id).and_then(|it| it.title.as_ref()),
            "why": clip(&run.verdict.why, QUOTED_CHARS),
            "quote": quote,
        })
    });
    json!({
        "id": cause.id,
        "title": cause.title,
        "status": cause.status,
        "grade": Grade::of(cause.examples[0]),
        "category": cause.category,
        "accepted": cause.accepted,
        "episodes": cause.episodes.len(),
        "regressed": cause.regressed,
        "runs": cause.runs,
        "worlds": BTreeSet::from_iter(worlds),
        "styles": BTreeSet::from_iter(cases.clone().map(|it| &it.style)),
        "goals": BTreeSet::from_iter(cases.map(|it| &it.goal)),
        "examples": Vec::from_iter(examples),
    })
}

/// With places along the chart, as percentages of its width. It starts at a tenth below all that it shows.
fn chart(delta: &Delta) -> Value {
    let low = (delta.before_mean - delta.noise_floor).max(0.0);
    let high = (delta.before_mean + delta.noise_floor).min(1.0);
    let start = (((low.min(delta.after_mean) - 0.02) * 10.0).floor() / 10.0).max(0.0);
    let place = |rate: f64| ((rate - start) / (1.0 - start) * 1000.0).round() / 10.0;
    json!({
        "before_mean": delta.before_mean,
        "after_mean": delta.after_mean,
        "noise_floor": delta.noise_floor,
        "verdict": delta.verdict,
        "compared": delta.compared,
        "changes": delta.lists().map(<[_]>::len),
        "ticks": [start, (start + 1.0) / 2.0, 1.0],
        "before": place(delta.before_mean),
        "after": place(delta.after_mean),
        "low": place(low),
        "high": place(high),
    })
}
