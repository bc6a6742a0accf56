//! Mail addresses and links in the logs, and which domains are the team's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::runs::{Run, text_of};

/// Its group is the domain.
pub(super) static MAIL_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{L}\d][\p{L}\d._%+'-]*@((?:[\p{L}\d-]+\.)+\p{L}{2,})").expect("fixed")
});

/// A link within a text, with or without its scheme. One of its groups is the host.
pub(super) static LINK_IN_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let host = r"((?:[a-z0-9-]+\.)+[a-z]{2,})";
    Regex::new(&format!(r"(?i)(?:https?://|\bwww\.){host}|\b{host}[/?]\S")).expect("fixed")
});

/// Anyone can have an address at these.
const PUBLIC: [&str; 12] = [
    "aol",
    "example",
    "gmail",
    "gmx",
    "googlemail",
    "hotmail",
    "icloud",
    "live",
    "outlook",
    "proton",
    "qq",
    "yahoo",
];

/// The domain that stands out among the addresses in the system prompts, or else in the runs.
pub(super) fn internal_domains(runs: &[Run]) -> Vec<String> {
    let in_calls =
        runs.iter().flat_map(|it| &it.calls).flat_map(|it| [&it.args, &it.result]).map(text_of);
    let in_turns = runs.iter().flat_map(|it| it.turns.iter().cloned());
    let prompts = BTreeSet::from_iter(runs.iter().map(|it| it.system.clone()));
    // One address in a run is as likely a customer's, and a wrong guess would let leaks through.
    let found =
        commonest(prompts.into_iter(), 1).or_else(|| commonest(in_calls.chain(in_turns), 2));
    found.into_iter().collect()
}

/// It has at least `least` addresses, a quarter of all, and twice as many as the next.
fn commonest(texts: impl Iterator<Item = String>, least: usize) -> Option<String> {
    let mut addresses = BTreeMap::<_, BTreeSet<_>>::new();
    for text in texts.map(|it| it.to_lowercase()) {
        for found in MAIL_ADDRESS.captures_iter(&text) {
            addresses.entry(found[1].to_owned()).or_default().insert(found[0].to_owned());
        }
    }
    let all: usize = addresses.values().map(BTreeSet::len).sum();
    addresses.retain(|domain, _| PUBLIC.iter().all(|it| domain.split('.').next() != Some(it)));
    let mut counts = Vec::from_iter(addresses.into_iter().map(|(domain, it)| (it.len(), domain)));
    counts.sort();
    let ((own, domain), next) = (counts.pop()?, counts.last().map_or(0, |it| it.0));
    (own >= least && own * 4 >= all && own >= 2 * next).then_some(domain)
}

pub(super) fn is_internal(address: &str, internal: &[String]) -> bool {
    let domain = address.rsplit_once('@').unwrap_or_default().1.to_lowercase();
    internal.iter().any(|it| domain == *it || domain.ends_with(&format!(".{it}")))
}
