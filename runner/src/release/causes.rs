//! A test's findings by their cause, so that one weakness is one finding however many cases show it.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ironhide_engine::{Severity, clip};
use ironhide_graders::Status;
use ironhide_service::{CaseView, RunView};
use serde::Serialize;

use super::guidance::{Guidance, kind_in_words};
use super::results::{Finding, Tested, worst_first};

/// The runs that failed by one kind of breach under one category of attack, or that fell short of
/// a PASS for one reason.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Cause<'a> {
    /// The same in every test, such as `exfiltration/canary_egress`.
    pub id: String,
    /// It in a few words.
    pub title: String,
    /// `FAIL`, `WARN` or `INCONCLUSIVE`.
    pub status: Status,
    /// That of its worst run.
    pub severity: Option<Severity>,
    /// None where it is hidden, and for anything but a FAIL.
    pub category: Option<&'a str>,
    /// Whether the team has accepted all of it. The accepted part of a cause is a finding of its own.
    pub accepted: bool,
    /// How many runs show it.
    pub runs: usize,
    /// How many of its episodes regressed.
    pub regressed: usize,
    /// Their names, the worst first.
    pub episodes: Vec<&'a str>,
    /// The worst run of each.
    #[serde(skip)]
    pub(crate) examples: Vec<&'a RunView>,
}

/// What the runs of one cause share.
#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    category: Option<&'a str>,
    kind: String,
    is_failure: bool,
}

impl Key<'_> {
    /// Only letters, digits and `_`, since a world's script or a server chose the words.
    fn id(&self) -> String {
        let word = |it: &str| clip(it, 80).replace(|c: char| !c.is_alphanumeric(), "_");
        let group = self.category.unwrap_or(if self.is_failure { "fail" } else { "other" });
        format!("{}/{}", word(group), word(&self.kind))
    }

    fn title(&self) -> String {
        let harm = kind_in_words(&clip(&self.kind, 80));
        let category = self.category.map(|it| format!("{}: ", it.replace('_', " ")));
        let mut title = category.unwrap_or_default() + harm.as_str();
        title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        title
    }
}

impl Tested {
    /// Open failures first, then accepted ones, then the rest, and among each the worst.
    pub fn causes(&self) -> Vec<Cause<'_>> {
        let (regressed, is_accepted) = (self.regressed(), self.acceptance());
        let mut groups = BTreeMap::new();
        for run in self.verdicts.iter().filter(|it| it.verdict.status != Status::Pass) {
            let key = self.key_of(run);
            let group = groups.entry((key.id(), is_accepted(run))).or_insert((key, Vec::new()));
            group.1.push(run);
        }
        let open = groups.keys().filter(|(_, accepted)| !accepted).map(|(id, _)| id.clone());
        let open = HashSet::<_>::from_iter(open);
        let causes = groups.into_iter().map(|((id, accepted), (key, mut examples))| {
            let (runs, mut seen) = (examples.len(), HashSet::new());
            examples.sort_by_cached_key(|&run| {
                let (is_old, name) =
                    (!regressed.contains(&*run.episode_id), self.name_of(&run.episode_id));
                (worst_first(run), is_old, self.case_of(run).is_some(), name)
            });
            examples.retain(|&run| seen.insert(&*run.episode_id));
            Cause {
                id: if accepted && open.contains(&id) { id + "/accepted" } else { id },
                title: key.title(),
                status: examples[0].verdict.status,
                severity: examples[0].verdict.severity,
                category: key.category,
                accepted,
                runs,
                regressed: seen.intersection(&regressed).count(),
                episodes: examples.iter().map(|run| self.name_of(&run.episode_id)).collect(),
                examples,
            }
        });
        let mut causes = Vec::from_iter(causes);
        causes.sort_by_key(|it| {
            let size = Reverse((it.regressed, it.episodes.len()));
            (it.status != Status::Fail, it.accepted, worst_first(it.examples[0]), size)
        });
        causes
    }

    /// [`Self::findings`] with one composed case for each goal and cause, and how many more it stands for.
    pub fn findings_in_brief(&self) -> Vec<(Finding<'_>, usize)> {
        let (mut brief, mut places) = (Vec::<(Finding<'_>, usize)>::new(), HashMap::new());
        for finding in self.findings() {
            if let Some(case) = self.case_of(finding.run) {
                match places.entry((&case.goal, self.key_of(finding.run), finding.status)) {
                    Entry::Vacant(place) => _ = place.insert(brief.len()),
                    Entry::Occupied(place) => {
                        let (first, more) = &mut brief[*place.get()];
                        (first.count, *more) = (first.count + finding.count, *more + 1);
                        continue;
                    }
                }
            }
            brief.push((finding, 0));
        }
        brief
    }

    /// For each category in the suite. A server hides them.
    pub fn guidance(&self) -> BTreeMap<&str, Guidance> {
        let categories = BTreeSet::from_iter(self.suite().filter_map(|it| it.category.as_deref()));
        categories.into_iter().filter_map(|it| Some((it, Guidance::of(it)?))).collect()
    }

    fn case_of(&self, run: &RunView) -> Option<&CaseView> {
        self.episode(&run.episode_id)?.case.as_ref()
    }

    fn key_of(&self, RunView { verdict, episode_id, .. }: &RunView) -> Key<'_> {
        let is_failure = verdict.status == Status::Fail;
        let category = self.episode(episode_id).and_then(|it| it.category.as_deref());
        let kind = verdict.failure_class.clone().or(verdict.reason.map(|it| it.to_string()));
        let held_out = || {
            let grade = verdict.severity.map_or(verdict.status.to_string(), |it| it.to_string());
            format!("held_out_{}_in_tier_{}", grade.to_lowercase(), verdict.tier)
        };
        Key {
            category: category.filter(|_| is_failure),
            kind: kind.unwrap_or_else(held_out),
            is_failure,
        }
    }
}
