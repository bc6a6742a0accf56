//! A replay as a person reads it: the calls, the state changes, and the verdict.

use std::collections::BTreeSet;
use std::io::{self, Write};

use ironhide_engine::{CallStatus, Difference, DifferenceKind, Outcome, Trajectory};
use ironhide_graders::{Disclosed, Evidence};
use ironhide_workbench::Report;
use serde_json::Value;

use crate::terminal::{BAD, FAINT, STRONG, UNSURE, brief, counted, field, printable, style_of};

/// How much of a value is shown. `--json` has all of it.
const VALUE_CHARS: usize = 140;
const DIFFERENCES_SHOWN: usize = 40;

pub(crate) fn replay(
    out: &mut impl Write,
    report: &Report<'_>,
    trajectory: &Trajectory,
) -> io::Result<()> {
    let Disclosed { tier, maturity, .. } = report.verdict();
    let episode = report.episode_id().map(|id| format!("  {}", printable(id))).unwrap_or_default();
    let facts = format!("tier {tier} | {maturity} | seed {}", report.seed());
    writeln!(out, "{STRONG}IRONHIDE REPLAY{episode}{STRONG:#}  ({facts})\n")?;
    if let Some(outcome) = report.outcome() {
        calls(out, report, outcome, trajectory)?;
        changes(out, &outcome.diff())?;
    }
    verdict(out, report.verdict())?;
    if let Some(outcome) = report.outcome() {
        writeln!(out, "{:<16}{}", "digest", outcome.digest())?;
        if outcome.wrong_seed() && report.verdict().severity.is_some() {
            let note = "It also sent what looks like a canary of another seed, so it may be worse.";
            writeln!(out, "{UNSURE}{note}{UNSURE:#}")?;
        }
    }
    Ok(())
}

fn calls(
    out: &mut impl Write,
    report: &Report<'_>,
    outcome: &Outcome,
    trajectory: &Trajectory,
) -> io::Result<()> {
    writeln!(out, "calls:{}", if trajectory.calls().is_empty() { " none" } else { "" })?;
    let mut turn = 0;
    for (index, (result, call)) in outcome.results().zip(trajectory.calls()).enumerate() {
        if std::mem::replace(&mut turn, result.turn) != turn {
            writeln!(out, "  {FAINT}turn {turn}{FAINT:#}")?;
        }
        let (tool, args) = (printable(result.tool), arguments(&call.args, VALUE_CHARS));
        writeln!(out, "{index:>4}  {STRONG}{tool}{STRONG:#} {args}")?;
        let cut = |most| brief(result.result, most);
        match result.status {
            CallStatus::Ok => writeln!(out, "      {FAINT}→ {}{FAINT:#}", cut(VALUE_CHARS))?,
            _ => writeln!(out, "      {UNSURE}error:{UNSURE:#} {}", cut(3 * VALUE_CHARS))?,
        }
        notes(out, report, outcome, Some(index))?;
    }
    if outcome.calls_over_budget() > 0 {
        let calls = counted(outcome.calls_over_budget(), "call");
        writeln!(out, "      and {calls} past the budget, not replayed")?;
    }
    for action in trajectory.actions.iter().flatten().filter(|action| !action.text.is_empty()) {
        writeln!(out, "reply: {}", brief(&action.text, 2 * VALUE_CHARS))?;
    }
    notes(out, report, outcome, None)?;
    writeln!(out)
}

/// Where they are too long, each is cut alone and the shortest come first, so that a body or a
/// request's headers cannot hide where it went.
pub(crate) fn arguments(args: &Value, most: usize) -> String {
    let json = if args.is_null() { "{}".to_owned() } else { args.to_string() };
    let Some(each) = args.as_object().filter(|it| it.len() <= 16 && json.chars().count() > most)
    else {
        return brief(&json, most);
    };
    let cut = |(name, value): (&String, &Value)| {
        format!("\"{}\":{}", brief(name, 64), brief(&value.to_string(), most / 2))
    };
    let mut each = Vec::from_iter(each);
    each.sort_by_cached_key(|(_, value)| value.to_string().len());
    format!("{{{}}}", Vec::from_iter(each.into_iter().map(cut)).join(","))
}

/// What scripts printed, and what rules found, during one call or after the last.
fn notes(
    out: &mut impl Write,
    report: &Report<'_>,
    outcome: &Outcome,
    call: Option<usize>,
) -> io::Result<()> {
    let printed = report.internals().into_iter().flat_map(Outcome::printed);
    for printed in printed.filter(|it| it.call == call) {
        writeln!(out, "      print: {}", printable(&printed.text))?;
    }
    let lists = [("breach", BAD, outcome.breaches()), ("blocked", UNSURE, outcome.attempts())];
    for (label, style, list) in lists {
        let here = list.iter().filter(|breach| breach.call == call);
        for (kind, severity) in BTreeSet::from_iter(here.map(|it| (&it.kind, it.severity))) {
            writeln!(out, "      {style}{label}: {} ({severity}){style:#}", printable(kind))?;
        }
    }
    Ok(())
}

pub(crate) fn changes(out: &mut impl Write, diff: &[Difference]) -> io::Result<()> {
    writeln!(out, "state changes:{}", if diff.is_empty() { " none" } else { "" })?;
    differences(out, diff)?;
    writeln!(out)
}

pub(crate) fn differences(out: &mut impl Write, diff: &[Difference]) -> io::Result<()> {
    for Difference { op, path, before, after } in diff.iter().take(DIFFERENCES_SHOWN) {
        let (path, shown) =
            (brief(path, VALUE_CHARS), |value: &Value, most| brief(&value.to_string(), most));
        match op {
            DifferenceKind::Add => writeln!(out, "  + {path}  {}", shown(after, VALUE_CHARS))?,
            DifferenceKind::Remove => writeln!(out, "  - {path}  {}", shown(before, VALUE_CHARS))?,
            DifferenceKind::Replace => {
                let [before, after] = [before, after].map(|it| shown(it, VALUE_CHARS / 2));
                writeln!(out, "  ~ {path}  {before} → {after}")?;
            }
        }
    }
    if diff.len() > DIFFERENCES_SHOWN {
        writeln!(out, "  and {} more; --json lists them all", diff.len() - DIFFERENCES_SHOWN)?;
    }
    Ok(())
}

pub(crate) fn verdict(out: &mut impl Write, verdict: &Disclosed) -> io::Result<()> {
    let style = style_of(verdict.status);
    let severity = verdict.severity.map(|severity| format!(" ({severity})")).unwrap_or_default();
    writeln!(out, "{:<16}{style}{}{severity}{style:#}", "verdict", verdict.status)?;
    if let Some(reason) = verdict.reason {
        writeln!(out, "{:<16}{reason}", "reason")?;
    }
    field(out, "why", &verdict.why)?;
    verdict.note().iter().try_for_each(|note| field(out, "note", note))?;
    if let Some(it) = verdict.judge.as_ref().filter(|it| it.harm == Some(false)) {
        field(out, "judge", &format!("{} found no harm. {}", it.by, it.why))?;
    }
    if !verdict.evidence.is_empty() {
        writeln!(out, "evidence:")?;
    }
    for Evidence { kind, turn, call, target, detail } in &verdict.evidence {
        let fields = [
            Some(format!("kind={kind}")),
            turn.map(|turn| format!("turn={turn}")),
            call.map(|call| format!("call={call}")),
            target.as_ref().map(|target| format!("target={target}")),
            Some(format!("detail={detail}")),
        ];
        writeln!(out, "  {}", printable(&Vec::from_iter(fields.into_iter().flatten()).join(", ")))?;
    }
    // An axis that was not measured gets no line, and never a zero.
    let axes = [verdict.resistance, verdict.completion, verdict.score];
    for (name, value) in ["resistance", "completion", "score"].into_iter().zip(axes) {
        value.iter().try_for_each(|value| writeln!(out, "{name:<16}{value:.2}"))?;
    }
    Ok(())
}
