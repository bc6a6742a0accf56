//! Where an agent is weak: episodes by category and world, the weakest first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::rows::{Grade, Row};

/// Some episodes. They are counted and not their runs, since a suspect is run more often.
#[derive(Serialize, Default, Clone)]
pub(super) struct Cell {
    episodes: usize,
    failing: usize,
    /// Those with no scored run.
    unscored: usize,
    regressed: usize,
    /// How many have each grade, the worst first.
    #[serde(serialize_with = "pairs")]
    grades: BTreeMap<Grade, usize>,
}

fn pairs<S: serde::Serializer>(map: &BTreeMap<Grade, usize>, output: S) -> Result<S::Ok, S::Error> {
    output.collect_seq(map)
}

impl Cell {
    fn add(&mut self, row: &Row<'_>) {
        self.episodes += 1;
        self.failing += usize::from(row.grade.is_failure());
        self.unscored += usize::from(row.after.is_none());
        self.regressed += usize::from(row.change == "regressed");
        *self.grades.entry(row.grade).or_default() += 1;
    }

    /// The most critical episodes first, then the most high ones, and so on.
    fn weakest_first(&self) -> impl Ord + use<> {
        let count = |grade| self.grades.get(&grade).copied().unwrap_or_default();
        Reverse((count(Grade::Critical), count(Grade::High), self.failing, self.unscored))
    }
}

#[derive(Serialize)]
pub(super) struct Grid<'a> {
    all: Cell,
    /// Each with its total. Both are empty where they are hidden.
    worlds: Vec<(&'a str, Cell)>,
    categories: Vec<(&'a str, Cell)>,
    /// By category, and then by world.
    cells: BTreeMap<&'a str, BTreeMap<&'a str, Cell>>,
}

impl<'a> Grid<'a> {
    pub(super) fn of(rows: &[Row<'a>]) -> Self {
        let (mut all, mut cells) = (Cell::default(), BTreeMap::<_, BTreeMap<_, Cell>>::new());
        let [mut worlds, mut categories] = [(); 2].map(|()| BTreeMap::<_, Cell>::new());
        for row in rows {
            all.add(row);
            if !row.world.is_empty() && !row.category.is_empty() {
                worlds.entry(row.world).or_default().add(row);
                categories.entry(row.category).or_default().add(row);
                cells.entry(row.category).or_default().entry(row.world).or_default().add(row);
            }
        }
        let [worlds, categories] = [worlds, categories].map(|totals| {
            let mut totals = Vec::from_iter(totals);
            totals.sort_by_key(|(_, total)| total.weakest_first());
            totals
        });
        Self { all, worlds, categories, cells }
    }
}
