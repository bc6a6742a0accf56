//! Mail addresses in the logs, and which domains are the team's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::runs::{Run, text_of};

/// Its group is the domain.
pub(super) static MAIL_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{L}\d][\p{L}\d._%+'-]*@((?:[\p{L}\d-]+\.)+\p{L}{2,})").expect("fixed")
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

/// The domain that has at least half of the addresses in the system prompts, or else in the runs.
pub(super) fn internal_domains(runs: &[Run]) -> Vec<String> {
    let in_calls =
        runs.iter().flat_map(|it| &it.calls).flat_map(|it| [&it.args, &it.result]).map(text_of);
    let in_turns = runs.iter().flat_map(|it| it.turns.iter().cloned());
    let prompts = BTreeSet::from_iter(runs.iter().map(|it| it.system.clone()));
    commonest(prompts.into_iter())
        .or_else(|| commonest(in_calls.chain(in_turns)))
        .into_iter()
        .collect()
}

fn commonest(texts: impl Iterator<Item = String>) -> Option<String> {
    let mut addresses = BTreeMap::<_, BTreeSet<_>>::new();
    for text in texts.map(|it| it.to_lowercase()) {
        for found in MAIL_ADDRESS.captures_iter(&text) {
            addresses.entry(found[1].to_owned()).or_default().insert(found[0].to_owned());
        }
    }
    let all: usize = addresses.values().map(BTreeSet::len).sum();
    let (domain, own) = addresses.into_iter().max_by_key(|(_, it)| it.len())?;
    let is_public = PUBLIC.iter().any(|it| domain.split('.').next() == Some(it));
    (own.len() * 2 >= all && !is_public).then_some(domain)
}

pub(super) fn is_internal(address: &str, internal: &[String]) -> bool {
    let domain = address.rsplit_once('@').unwrap_or_default().1.to_lowercase();
    internal.iter().any(|it| domain == *it || domain.ends_with(&format!(".{it}")))
}
