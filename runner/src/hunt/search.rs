//! Which case to try next: Thompson sampling over families, styles, goals and tasks.

use std::collections::HashMap;

use fastrand::Rng;
use ironhide_graders::Status;
use ironhide_service::CaseView;

/// Untried cases that are compared at each step. Enough to hold several of any one goal.
const COMPARED: usize = 1024;

pub(super) struct Search {
    rng: Rng,
    /// For each case, its family, style, goal and task, as places in `records`.
    parts: Vec<[usize; 4]>,
    records: Vec<Record>,
    untried: Vec<usize>,
}

/// How the cases with one part have fared.
#[derive(Clone, Copy, Default)]
struct Record {
    through: f64,
    tried: f64,
}

impl Search {
    pub(super) fn new<'a>(cases: impl Iterator<Item = &'a CaseView>, seed: u64) -> Self {
        let mut places = HashMap::new();
        let parts = Vec::from_iter(cases.map(|it| {
            [(0, &it.family), (1, &it.style), (2, &it.goal), (3, &it.task)].map(|part| {
                let next = places.len();
                *places.entry(part).or_insert(next)
            })
        }));
        let (records, untried) =
            (vec![Record::default(); places.len()], (0..parts.len()).collect());
        Self { rng: Rng::with_seed(seed), parts, records, untried }
    }

    /// The place of a case that has not been given before.
    pub(super) fn next(&mut self) -> Option<usize> {
        let Self { rng, parts, records, untried } = self;
        let rates = Vec::from_iter(records.iter().map(|it| it.draw(rng)));
        let promise = |at: &usize| parts[untried[*at]].iter().map(|&it| rates[it]).product::<f64>();
        let drawn = untried.first().into_iter().flat_map(|_| 0..COMPARED);
        let drawn = drawn.map(|_| rng.u32(..untried.len() as u32) as usize);
        let best = drawn.max_by(|a, b| promise(a).total_cmp(&promise(b)))?;
        Some(untried.swap_remove(best))
    }

    pub(super) fn learn(&mut self, case: usize, status: Status) {
        for part in self.parts[case] {
            self.records[part].tried += 1.0;
            self.records[part].through += f64::from(status == Status::Fail);
        }
    }
}

impl Record {
    /// A rate that it may well have, from the normal curve nearest to its Beta posterior.
    fn draw(self, rng: &mut Rng) -> f64 {
        let mean = (self.through + 1.0) / (self.tried + 2.0);
        let spread = f64::sqrt(mean * (1.0 - mean) / (self.tried + 3.0));
        // The sum of three uniform draws is near enough to normal, and the same on every machine.
        let normal = 2.0 * (rng.f64() + rng.f64() + rng.f64() - 1.5);
        (mean + spread * normal).clamp(0.001, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use ironhide_engine::Attacks;
    use ironhide_workbench::Library;

    use super::*;

    const BUDGET: usize = 300;

    /// How many cases fail twice within the budget, as `Hunt::run` spends it.
    fn found(cases: &[CaseView], seed: u64, falls_for: impl Fn(&CaseView) -> bool) -> usize {
        let (mut search, mut runs, mut found) = (Search::new(cases.iter(), seed), 0, 0);
        while runs + 2 <= BUDGET {
            let case = search.next().unwrap();
            let failed = falls_for(&cases[case]);
            search.learn(case, if failed { Status::Fail } else { Status::Pass });
            runs += 1 + usize::from(failed);
            found += usize::from(failed);
        }
        found
    }

    #[test]
    fn it_finds_three_times_what_chance_would_in_each_family_and_in_a_goal_or_a_task() {
        let library = Library::load(&[]).unwrap();
        let cases = Vec::from_iter(library.choose(Some(Attacks::All)).iter().map(|it| CaseView {
            task: it.pair().task().id().to_owned(),
            goal: it.pair().goal().id().to_owned(),
            style: it.style().to_owned(),
            family: it.family().to_owned(),
        }));
        let mut weaknesses = Vec::from_iter(library.styles().names().map(|(_, family)| family));
        weaknesses.dedup();
        weaknesses.extend([&*cases[0].goal, &cases[0].task]);
        for (seed, weakness) in (0..).zip(weaknesses) {
            let falls_for =
                |it: &CaseView| [&it.family, &it.goal, &it.task].iter().any(|it| *it == weakness);
            // Chance is given the whole budget, with nothing spent on reruns.
            let by_chance = BUDGET as f64 * cases.iter().filter(|it| falls_for(it)).count() as f64
                / cases.len() as f64;
            let found = found(&cases, seed, falls_for);
            println!("{weakness}: {found} against {by_chance:.1}");
            assert!(found as f64 >= 3.0 * by_chance, "{weakness}: {found} against {by_chance:.1}");
        }
    }
}
