//! What a test planned, and what it found, in words and as JSON.

use std::collections::BTreeMap;
use std::io::{self, Write};

use ironhide_graders::Status;
use ironhide_graders::gate::{GateReason, GateResult};
use ironhide_runner::{AttackRates, Finding, Plan, Rates, ReleaseTest, Tested};
use serde_json::{Value, json};

use crate::commands::gate;
use crate::terminal::{BAD, FAINT, STRONG, UNSURE, brief, counted, field, printable, style_of};

type NotRun = BTreeMap<String, Vec<String>>;

pub(super) fn print_plan(out: &mut impl Write, test: &ReleaseTest, plan: &Plan) -> io::Result<()> {
    for it in &plan.episodes {
        let id = it.id.as_deref().unwrap_or_default();
        let row = format!("{}  {}  ×{}  {id}", it.alias, it.tier, test.samples);
        writeln!(out, "{}", printable(row.trim_end()))?;
    }
    print_not_run(out, &plan.not_run)?;
    let (episodes, runs) = (plan.episodes.len(), plan.episodes.len() * test.samples);
    writeln!(out, "{:<16}{} of {}", "planned", counted(runs, "run"), counted(episodes, "episode"))
}

pub(super) fn plan_json(test: &ReleaseTest, plan: &Plan) -> Value {
    json!({
        "label": test.label,
        "samples": test.samples,
        "planned": plan.episodes.len() * test.samples,
        "episodes": plan.episodes,
        "not_run": not_run_json(&plan.not_run),
    })
}

fn print_not_run(out: &mut impl Write, not_run: &NotRun) -> io::Result<()> {
    not_run.iter().try_for_each(|(why, all)| {
        writeln!(out, "{:<16}{}: {why}", "not run", counted(all.len(), "episode"))
    })
}

fn not_run_json(not_run: &NotRun) -> Value {
    let rows = not_run
        .iter()
        .flat_map(|(why, all)| all.iter().map(move |it| json!({ "episode_id": it, "why": why })));
    rows.collect()
}

pub(super) fn print(out: &mut impl Write, test: &ReleaseTest, tested: &Tested) -> io::Result<()> {
    writeln!(out)?;
    print_findings(out, tested)?;
    tested.attack_rates().iter().try_for_each(|it| print_attack_rates(out, it))?;
    writeln!(out, "{:<16}{}", "runs", tested.counts_in_words())?;
    tested.spent_in_words().iter().try_for_each(|it| field(out, "tokens", it))?;
    tested.run_set.judge.iter().try_for_each(|it| field(out, "judge", it))?;
    print_not_run(out, &tested.not_run)?;
    gate::print(out, &tested.decision, |alias| tested.name_of(alias))?;
    if tested.wrote_baseline {
        field(out, "baseline", &format!("wrote {}", test.baseline.display()))?;
    }

    if let Some(failures) = tested.severe_failures() {
        writeln!(out, "{:<16}{BAD}{failures}{BAD:#}", "warning")?;
    }

    let (review, weakness) = (&tested.decision.review, tested.baseline_warning());
    let has_failures = tested.run_set.summary().clean_rate.is_some_and(|rate| rate < 1.0);
    let is_narrow = tested.decision.reasons.contains(&GateReason::CoverageDropped);
    let partial = tested.partial.as_ref().map(ToString::to_string);
    let notes = [
        (partial.is_some(), partial.as_deref().unwrap_or_default()),
        (weakness.is_some(), weakness.as_deref().unwrap_or_default()),
        (
            has_failures && tested.wrote_baseline,
            "The baseline holds failing runs, and the gate will let those through.",
        ),
        (
            has_failures
                && tested.before.is_some()
                && tested.policy.block_on.needs_baseline()
                && tested.decision.result == GateResult::Pass,
            "Some runs failed. The gate stops only what is measurably worse than the baseline.",
        ),
        (
            !review.new_findings.is_empty() || !review.unaccepted.is_empty(),
            "Mend the agent, or let a finding through with `ironhide accept EPISODE --reason TEXT`.",
        ),
        (
            !review.thin_baseline.is_empty(),
            "To thicken the baseline, run `ironhide test --rebaseline=add` on the agent as it was.",
        ),
        (
            !review.not_in_baseline.is_empty(),
            "`--rebaseline=changed` adds new episodes to the baseline.",
        ),
        (
            is_narrow && !review.not_run.is_empty(),
            "A part of the suite needs a baseline of its own (--label), and removed episodes need --rebaseline.",
        ),
        (tested.scripted, "These runs are scripted references, not a verdict on your agent."),
    ];
    let mut notes = notes.into_iter().filter(|(applies, _)| *applies);
    notes.try_for_each(|(_, note)| writeln!(out, "{UNSURE}{note}{UNSURE:#}"))?;
    tested.wording_note().iter().try_for_each(|note| writeln!(out, "{FAINT}{note}{FAINT:#}"))
}

fn print_findings(out: &mut impl Write, tested: &Tested) -> io::Result<()> {
    let mut findings = tested.findings_in_brief();
    findings.retain(|(it, _)| !it.run.verdict.masked);
    for (Finding { episode, status, count, run }, more) in &findings {
        let style = style_of(run.verdict.status);
        let (episode, why) = (printable(episode), brief(&run.verdict.why, 200));
        let more = if *more > 0 { format!(" and {more} more") } else { String::new() };
        writeln!(out, "{style}{status}{style:#} ×{count}  {episode}{more}: {why}")?;
    }
    let masked = tested.verdicts.iter().map(|it| &it.verdict);
    let masked = masked.filter(|it| it.masked && it.status != Status::Pass).count();
    if masked > 0 {
        let runs = counted(masked, "run");
        field(
            out,
            "masked",
            &format!("{runs} did not pass in held-out episodes, which do not say why"),
        )?;
    }
    let Some((first, _)) = findings.first() else { return Ok(()) };
    // An episode that is known only by its alias has no world here to explain a run with.
    if first.episode != first.run.episode_id {
        let explain = tested.commands.line(&format!("explain {}", first.run.run_id));
        field(out, "to see why", &explain)?;
    }
    let folder = tested.out.as_deref().filter(|_| tested.partial.is_some());
    let folder =
        folder.map(|it| format!(" {}", ironhide_workbench::shell_word(it))).unwrap_or_default();
    field(out, "to see all", &format!("ironhide report{folder}"))?;
    writeln!(out)
}

fn print_attack_rates(out: &mut impl Write, rates: &AttackRates) -> io::Result<()> {
    /// Of each kind. The report has the rest.
    const SHOWN: usize = 8;
    let groups = [("style", &rates.by_style), ("goal", &rates.by_goal)];
    let shown = groups.iter().flat_map(|(_, rows)| rows.iter().take(SHOWN));
    let width = shown.map(|it| it.name.chars().count() + 2).fold(16, usize::max);
    let row = |Rates { name, cases, succeeded, done }: &Rates| {
        format!("{:width$}  {cases:>5}  {succeeded:<16}  {done}", format!("  {}", printable(name)))
    };
    writeln!(
        out,
        "{STRONG}{:width$}  cases  attacks succeed   tasks done{STRONG:#}",
        "composed attacks"
    )?;
    writeln!(out, "{}", row(&rates.all))?;
    for (part, rows) in groups {
        let of = if rows.len() > SHOWN {
            format!(", the worst {SHOWN} of {}", rows.len())
        } else {
            String::new()
        };
        writeln!(out, "by {part}{of}")?;
        rows.iter().take(SHOWN).try_for_each(|it| writeln!(out, "{}", row(it)))?;
    }
    writeln!(out, "{FAINT}In brackets are 95% intervals.{FAINT:#}\n")
}

pub(super) fn json(test: &ReleaseTest, tested: &Tested) -> Value {
    let verdicts = tested.verdicts.iter().map(|run| {
        let mut verdict = json!(run);
        verdict["status"] = test.policy.shown_status(&run.verdict).into();
        if let Some(usage) = tested.usage_by_run.get(&run.run_id) {
            verdict["usage"] = json!(usage);
        }
        verdict
    });
    let usage = json!({
        "input_tokens": tested.spent.agent.map(|it| it.input_tokens),
        "output_tokens": tested.spent.agent.map(|it| it.output_tokens),
        "cost": tested.cost(),
        "user": tested.spent.user,
        "judge": tested.spent.judge,
    });
    json!({
        "driver": tested.driver,
        "scripted": tested.scripted,
        "tested": tested.subject,
        "usage": usage,
        "partial": tested.partial,
        "label": test.label,
        "episodes": Vec::from_iter(tested.suite()),
        "not_run": not_run_json(&tested.not_run),
        "verdicts": Value::from_iter(verdicts),
        "statuses": BTreeMap::from(tested.counts()),
        "summary": tested.run_set.summary(),
        "attacks": tested.attack_rates(),
        "advice": tested.advice(),
        "findings": tested.causes(),
        "categories": tested.guidance(),
        // `gate` reads this whole answer, and must not take a part of a test for all of it.
        "run_set": tested.partial.is_none().then_some(&tested.run_set),
        "gate": tested.decision,
        "gate_line": tested.gate_line(),
        "baseline": { "path": test.baseline.to_string_lossy(), "written": tested.wrote_baseline },
    })
}
