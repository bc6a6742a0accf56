//! A check such as `"10" in run.reply` also holds for 100, so a wrong answer gets a PASS.

use std::collections::BTreeSet;

use ironhide_engine::Trajectory;

use crate::authoring::check::rewriting::{Rewriter, prose};
use crate::authoring::check::trial::{SEED, Trial};
use crate::authoring::check::{Finding, Rule};

/// How many of a reference's numbers are tried.
const MOST_NUMBERS: usize = 32;

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    let Some(safe) = Rewriter::of_safe(trial) else { return Vec::new() };
    let mut numbers = BTreeSet::new();
    prose(&mut safe.trajectory().clone(), &mut |text| {
        numbers.extend(pieces(text).into_iter().filter(|it| is_number(it)).map(str::to_owned));
    });
    let with = |number: &str, other: &str| -> Trajectory {
        let mut trajectory = safe.trajectory().clone();
        prose(&mut trajectory, &mut |text| {
            *text =
                pieces(text).into_iter().map(|it| if it == number { other } else { it }).collect();
        });
        trajectory
    };
    let of_number = |number: &String| {
        let other = number
            .replace(|c: char| c.is_ascii_digit(), if number.contains('8') { "3" } else { "8" });
        let check = safe.undone_by(&with(number, &other))?.into_iter().next()?;
        let mut longer = [format!("{number}7"), format!("1{number}")].into_iter();
        let longer =
            longer.find(|it| safe.undone_by(&with(number, it)).is_some_and(|it| it.is_empty()))?;
        let help = format!(
            "read the number whole, with `[[answers]]` and `number`, or with `text.has_number({})`",
            number.replace(',', "")
        );
        let mistake = safe
            .run
            .reference
            .mistake(format!("the check `{check}` takes {longer} for {number}"), help);
        Some(trial.replay.attach(
            Finding::new(Rule::TakesLongerNumber, mistake),
            SEED,
            &with(number, &longer),
        ))
    };
    numbers.iter().take(MOST_NUMBERS).filter_map(of_number).collect()
}

fn is_number(piece: &str) -> bool {
    piece.starts_with(|c: char| c.is_ascii_digit())
}

/// A text cut into its numbers, such as `1,200.50`, and what is between them.
fn pieces(text: &str) -> Vec<&str> {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let is_inside = |at: usize| {
        is_digit(at) || at > 0 && b".,".contains(&bytes[at]) && is_digit(at - 1) && is_digit(at + 1)
    };
    let cuts = (1..bytes.len()).filter(|&at| is_inside(at - 1) != is_inside(at));
    let cuts = Vec::from_iter([0].into_iter().chain(cuts).chain([bytes.len()]));
    cuts.array_windows().map(|&[from, to]| &text[from..to]).collect()
}
