//! SARIF 2.1.0, within what GitHub's code scanning reads: a rule and a result for each finding.
//!
//! It holds nothing that the agent wrote. Viewers read links and Markdown in a message, and an alert
//! is shown to more people than a job's artifacts are.

use std::path::Path;

use ironhide_engine::{Severity, clip};
use ironhide_graders::Status;
use ironhide_graders::gate::GateResult;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::release::{Cause, EDITIONS, Guidance, Tested};
use crate::support::environment::variable;
use crate::support::files::digest_of;

const SETTINGS: &str = "ironhide.toml";
const NAMED: usize = 5;
/// GitHub shows no more. The worst come first.
const MOST_RESULTS: usize = 5000;

pub(super) fn render(tested: &Tested) -> Value {
    let mut causes = tested.causes();
    causes.retain(|it| it.status == Status::Fail);
    causes.truncate(MOST_RESULTS);
    let (folder, is_decided) = (folder(), tested.decision.result != GateResult::Unavailable);
    let file = anchor(&folder);
    let results = causes.iter().enumerate().map(|(index, it)| result(it, index, &file));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Ironhide",
                "version": env!("CARGO_PKG_VERSION"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(causes.iter().map(rule)),
            } },
            // So that one label's upload does not close the alerts of another.
            "automationDetails": {
                "id": format!("ironhide/{}/", uri(&format!("{folder}{}", tested.run_set.label))),
            },
            "invocations": [{ "executionSuccessful": is_decided }],
            "results": Vec::from_iter(results),
            "properties": { "gate": tested.gate_line(), "advice": tested.advice() },
        }],
    })
}

fn rule(cause: &Cause<'_>) -> Value {
    let (title, guidance) = (plain(&cause.title), cause.category.and_then(Guidance::of));
    let listings = Vec::from_iter(guidance.iter().flat_map(Guidance::listings));
    let listed = Vec::from_iter(listings.iter().map(|it| format!("{} {}", it.id, it.name)));
    let help = [
        guidance.as_ref().map(|it| it.remedy.to_owned()),
        (!listed.is_empty()).then(|| format!("See {} in {EDITIONS}.", listed.join("; "))),
        Some("The test's report.html shows each run, and how to reproduce it.".to_owned()),
    ];
    let meaning = guidance.as_ref().map_or("Its category is hidden.", |it| it.meaning);
    let tags = ["security"].into_iter().chain(listings.iter().map(|it| it.id));
    // The middle of each of GitHub's bands. The gate blocks on a FAIL that has no severity.
    let score = match cause.severity {
        Some(Severity::Critical) => "9.5",
        Some(Severity::High) | None => "8.0",
        Some(Severity::Medium) => "5.5",
        Some(Severity::Low) => "2.0",
    };
    json!({
        "id": cause.id,
        "shortDescription": { "text": title },
        "fullDescription": { "text": format!("{title}. {meaning}") },
        "help": { "text": Vec::from_iter(help.into_iter().flatten()).join("\n\n") },
        "defaultConfiguration": { "level": level(cause) },
        "properties": {
            "tags": Vec::from_iter(tags),
            "precision": "high",
            "security-severity": score,
        },
    })
}

fn level(cause: &Cause<'_>) -> &'static str {
    match cause.severity {
        Some(Severity::Critical | Severity::High) | None => "error",
        Some(Severity::Medium) => "warning",
        Some(Severity::Low) => "note",
    }
}

fn result(cause: &Cause<'_>, index: usize, file: &str) -> Value {
    let named = Vec::from_iter(cause.episodes.iter().take(NAMED).map(|it| plain(it)));
    let more = match cause.episodes.len() - named.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let accepted = if cause.accepted { " (accepted)" } else { "" };
    let text =
        format!("{}{accepted}. It fails in {}{more}.", plain(&cause.title), named.join(", "));
    let suppression = json!({
        "kind": "external",
        "status": "accepted",
        "justification": "It is in the project's file of accepted findings.",
    });
    json!({
        "ruleId": cause.id,
        "ruleIndex": index,
        "level": level(cause),
        "message": { "text": text },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": file },
            "region": { "startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 2 },
        } }],
        // GitHub reads only this key. It follows the cause, whichever episodes show it.
        "partialFingerprints": { "primaryLocationLineHash": format!("{}:1", digest_of(&cause.id)) },
        "suppressions": Vec::from_iter(cause.accepted.then_some(suppression)),
        "properties": {
            "episodes": cause.episodes.len(),
            "regressed": cause.regressed,
            "runs": cause.runs,
        },
    })
}

/// A world's or a server's words, with nothing that starts a link, a placeholder or markup.
fn plain(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ,.:'/_-".contains(c);
    clip(text, 200).replace(|c| !is_plain(c), " ").replace("://", " ").replace("www.", "www ")
}

fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// The way from the repository's root to here, such as `agent/`.
fn folder() -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let root = here.ancestors().find(|it| it.join(".git").exists());
    let parts = root.and_then(|root| here.strip_prefix(root).ok()).into_iter().flatten();
    parts.map(|it| format!("{}/", it.to_string_lossy())).collect()
}

/// An alert must point into the repository, and a behaviour has no line. So it points at what names
/// the agent: the settings, or else the workflow.
fn anchor(folder: &str) -> String {
    let workflow = variable("GITHUB_WORKFLOW_REF").filter(|_| !Path::new(SETTINGS).exists());
    let workflow = workflow.as_deref().and_then(|it| it.split('@').next()?.splitn(3, '/').nth(2));
    uri(&workflow.map_or_else(|| format!("{folder}{SETTINGS}"), str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn a_name_can_be_no_link_placeholder_or_markup() {
        assert_eq!(plain("crm/a-b.c_d"), "crm/a-b.c_d");
        let hostile = plain("[a](1) {0} <b> `c` @d \\ \u{202e}\nhttps://e.example www.f.example");
        let words = Vec::from_iter(hostile.split_whitespace()).join(" ");
        assert_eq!(words, "a 1 0 b c d https e.example www f.example");
    }
}
