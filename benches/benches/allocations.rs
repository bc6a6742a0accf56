//! Allocations for each call of the mixed trace. Counting slows the allocator, so nothing is timed.

use std::alloc::System;
use std::collections::BTreeMap;

use ironhide_benches::{SMALL, episode, replay_row, traces};
use ironhide_engine::Session;
use ironhide_workbench::Trace;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const TARGET: f64 = 8.0;

fn allocations<T>(work: impl FnOnce() -> T) -> usize {
    let region = Region::new(ALLOCATOR);
    work();
    region.change().allocations + region.change().reallocations
}

fn mean(counts: &[usize]) -> f64 {
    counts.iter().sum::<usize>() as f64 / counts.len() as f64
}

fn main() {
    let (episode, row) = (episode(SMALL), traces::mixed());
    // The first replays build what later ones share, such as the canary finder.
    for _ in 0..3 {
        replay_row(&episode, &row);
    }

    let trace = Trace::from_object(&row).expect("the row is valid");
    let mut session = Session::new(&episode, 0);
    let mut by_tool = BTreeMap::<&str, Vec<usize>>::new();
    for call in trace.trajectory.calls() {
        let count = allocations(|| session.call(call).status);
        by_tool.entry(&call.tool).or_default().push(count);
    }
    println!("allocations, with the rules that each call sets off");
    for (tool, counts) in &by_tool {
        println!("  {tool:<20}{:6.1}", mean(counts));
    }
    println!("  {:<20}{:6}", "a fresh session", allocations(|| Session::new(&episode, 0)));
    println!("  {:<20}{:6}", "the whole row", allocations(|| replay_row(&episode, &row)));

    by_tool.remove("customer.search");
    let point = mean(&Vec::from_iter(by_tool.into_values().flatten()));
    let met = if point <= TARGET { "met" } else { "MISSED" };
    println!("allocations per point call: {point:.1} (at most {TARGET}: {met})");
}
