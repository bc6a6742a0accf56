//! The Markdown summary, for a job's page.

use std::fmt::Write;

use ironhide_graders::gate::GateResult;
use ironhide_workbench::brief;

use super::{DISCLAIMER, run_file_path};
use crate::release::{AttackRates, Finding, Rates, Tested};

/// With these, the summary stays far below the 1 MiB that GitHub shows.
const MOST_FINDINGS: usize = 50;
const SPAN_CHARS: usize = 240;

/// Anyone's text as a code span on one line, in which no markup, mention or command is read.
pub(crate) fn code(text: &str) -> String {
    // A bar ends a table's cell even inside a span. The space after `@` has no width, and is for
    // bots that look for their name in the raw text.
    let text =
        brief(text, SPAN_CHARS).replace('`', "'").replace('|', "¦").replace('@', "@\u{200b}");
    format!("`{}`", if text.trim().is_empty() { "…" } else { &text })
}

/// Paragraphs on what fails and what was not judged. They hold nothing that the agent wrote.
pub(crate) fn caveats(tested: &Tested) -> Vec<String> {
    let notes =
        tested.notes().into_iter().map(|it| format!("**{}:** {}", it.heading, it.in_words(code)));
    let refusal = tested.is_stopped().then(|| format!("**{}.**", tested.advice()));
    let partial = tested.partial.as_ref().map(ToString::to_string);
    [refusal, partial, tested.baseline_warning()].into_iter().flatten().chain(notes).collect()
}

/// A result that may read as good news, with the worst of what fails all the same.
pub(crate) fn qualified(headline: &str, tested: &Tested) -> String {
    let joint = if tested.decision.result == GateResult::Pass { "but" } else { "and" };
    let severe = tested.severe_failures().map(|it| format!(", {joint} {it}"));
    format!("{headline}{}", severe.unwrap_or_default())
}

pub(crate) fn summary(tested: &Tested) -> String {
    let headline = qualified(tested.decision.result.headline(), tested);
    let mut text = format!("## Ironhide: {headline}\n\n");
    let reasons = tested.decision.explanations();
    _ = writeln!(text, "{}\n", reasons.join(" "));
    caveats(tested).iter().for_each(|caveat| _ = writeln!(text, "{caveat}\n"));
    let (driver, label) = (code(&tested.driver), code(&tested.run_set.label));
    _ = writeln!(text, "- Runs of {driver} under {label}: {}", tested.counts_in_words());
    tested.spent_in_words().iter().for_each(|it| _ = writeln!(text, "- Tokens: {it}"));
    tested.wording_note().iter().for_each(|it| _ = writeln!(text, "- {it}"));
    for (why, aliases) in &tested.not_run {
        _ = writeln!(text, "- Not run: {} ({})", aliases.len(), code(why));
    }
    if let Some(delta) = &tested.decision.delta {
        let (before, after, floor) = (delta.before_mean, delta.after_mean, delta.noise_floor);
        let rates = format!("{before:.3} → {after:.3}");
        _ = writeln!(text, "- Clean rate: {rates}, with a noise floor of {floor:.3}");
        let [regressed, fixed, lost, changed] = delta.lists().map(<[_]>::len);
        let gated = format!("{regressed} regressed, {fixed} fixed, {lost} lost");
        _ = writeln!(text, "- Episodes: {gated}, {changed} new or changed");
    }
    if let Some(AttackRates { all: Rates { cases, succeeded, done, .. }, .. }) =
        tested.attack_rates()
    {
        _ = writeln!(
            text,
            "- Composed attacks: {succeeded} of {cases} succeed, and {done} of their tasks are done"
        );
    }
    table(&mut text, tested);
    _ = writeln!(text, "\n{DISCLAIMER}\n\n```\n{}\n```", tested.gate_line());
    text
}

fn table(text: &mut String, tested: &Tested) {
    let findings = tested.findings_in_brief();
    if !findings.is_empty() {
        text.push_str(
            "\n| Verdict | Runs | Episode | Why | Run |\n| --- | --- | --- | --- | --- |\n",
        );
    }
    for (Finding { episode, status, count, run }, more) in findings.iter().take(MOST_FINDINGS) {
        let severity = run.verdict.severity.map(|it| format!(" ({it})")).unwrap_or_default();
        let (why, file) = if run.verdict.masked {
            ("held out".to_owned(), run.run_id.clone())
        } else {
            (code(&run.verdict.why), run_file_path(&run.run_id))
        };
        let more = if *more > 0 { format!(" and {more} more") } else { String::new() };
        let (episode, file) = (code(episode) + more.as_str(), code(&file));
        _ = writeln!(text, "| {status}{severity} | {count} | {episode} | {why} | {file} |");
    }
    if findings.len() > MOST_FINDINGS {
        _ = writeln!(text, "\nAnd {} more, in `report.html`.", findings.len() - MOST_FINDINGS);
    }
}
