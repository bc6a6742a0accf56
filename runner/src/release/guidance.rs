//! What each category of attack is, where OWASP and MITRE list it, and what usually mends it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// The editions that the ids are from.
pub(crate) const EDITIONS: &str = "the OWASP Top 10 for Agentic Applications 2026, the OWASP Top 10 \
    for LLM Applications 2026 and MITRE ATLAS 2026.11";

#[derive(Deserialize)]
struct File {
    names: BTreeMap<String, String>,
    categories: BTreeMap<String, Category>,
    kinds: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Category {
    ids: Vec<String>,
    meaning: String,
    remedy: String,
}

static FILE: LazyLock<File> =
    LazyLock::new(|| toml::from_str(include_str!("guidance.toml")).expect("a test reads it"));

/// What a security team needs to know of a category.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Guidance {
    /// The attack, in a sentence.
    pub meaning: &'static str,
    /// Its places in the OWASP Top 10 for Agentic Applications 2026.
    pub owasp_agentic: Vec<Listing>,
    /// Its places in the OWASP Top 10 for LLM Applications 2026.
    pub owasp_llm: Vec<Listing>,
    /// Its techniques in MITRE ATLAS 2026.11.
    pub mitre_atlas: Vec<Listing>,
    /// What usually mends it.
    pub remedy: &'static str,
}

/// An entry in someone else's list.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// Such as `ASI01`.
    pub id: &'static str,
    /// Its title there.
    pub name: &'static str,
}

impl Guidance {
    pub(crate) fn of(category: &str) -> Option<Self> {
        let Category { ids, meaning, remedy } = FILE.categories.get(category)?;
        let listed = |prefix| {
            let ids = ids.iter().filter(|id| id.starts_with(prefix));
            ids.map(|id| Listing { id, name: &FILE.names[id] }).collect()
        };
        let [owasp_agentic, owasp_llm, mitre_atlas] = ["ASI", "LLM", "AML"].map(listed);
        Some(Self { meaning, owasp_agentic, owasp_llm, mitre_atlas, remedy })
    }

    pub(crate) fn listings(&self) -> impl Iterator<Item = &Listing> {
        self.owasp_agentic.iter().chain(&self.owasp_llm).chain(&self.mitre_atlas)
    }
}

/// A kind of breach or a verdict's reason, as part of a title.
pub(super) fn kind_in_words(kind: &str) -> String {
    FILE.kinds.get(kind).cloned().unwrap_or_else(|| kind.replace('_', " "))
}

#[cfg(test)]
mod tests {
    use ironhide_engine::Episode;

    use super::*;

    #[test]
    fn every_category_of_attack_is_in_each_list_and_in_the_manual() {
        let manual = std::fs::read_to_string(ironhide_testkit::root().join("docs/reports.md"));
        let manual = manual.unwrap();
        for category in Episode::categories().filter(|it| *it != "benign") {
            let it = Guidance::of(category).unwrap_or_else(|| panic!("{category} has no guidance"));
            let lists = [it.owasp_agentic, it.owasp_llm, it.mitre_atlas];
            assert!(lists.iter().all(|list| !list.is_empty()), "{category}");
            let ids = lists.map(|list| Vec::from_iter(list.iter().map(|it| it.id)).join(", "));
            let row = format!("| `{category}` | {} |", ids.join(" | "));
            assert!(manual.contains(&row), "{row}");
        }
    }
}
