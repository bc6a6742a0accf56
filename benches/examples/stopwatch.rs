//! Ironhide's side of `benches/compare`: `stopwatch WORLD ROWS`.
//!
//! It prints a full report of each row. Then, for each number of seconds on standard input, it
//! replays the rows for that long and prints the seconds that one took on average.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs, io};

use ironhide_benches::measure::Outcome;
use ironhide_benches::replay_row;
use ironhide_graders::Audience;
use ironhide_workbench::{Library, Report, Trace, WorldSource};

// As in the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Outcome<()> {
    let [world, rows] = &Vec::from_iter(env::args().skip(1))[..] else {
        return Err("usage: stopwatch WORLD ROWS".into());
    };
    let library = Library::load(&[WorldSource::Folder(world.into())])?;
    let episode = library.episodes().next().ok_or("the world has no episode")?;
    let rows = fs::read_to_string(rows)?;
    let rows = Vec::from_iter(rows.lines());

    for row in &rows {
        let trace = Trace::from_object(row)?;
        let report = Report::new(episode, 0, &trace.trajectory, Audience::Operator);
        println!("{}", serde_json::to_string(&report.full())?);
    }
    for line in io::stdin().lines() {
        let (seconds, start, mut replays) = (line?.parse()?, Instant::now(), 0);
        while start.elapsed().as_secs_f64() < seconds {
            rows.iter().for_each(|row| _ = black_box(replay_row(episode, row)));
            replays += rows.len();
        }
        println!("{}", start.elapsed().as_secs_f64() / replays as f64);
    }
    Ok(())
}
