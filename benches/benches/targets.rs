//! The speed and memory targets, each as a ratio from this one run.
//! Batches go through the built `ironhide`.

use std::fs;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use ironhide_benches::measure::{Outcome, build_binary, compare, memory_mib, report, write_world};
use ironhide_benches::{ByHand, LARGE, SMALL, episode, replay_row, traces};

// As in the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Outcome<()> {
    let (small, large, mut by_hand) = (episode(SMALL), episode(LARGE), ByHand::new(SMALL));
    let (mixed, point) = (traces::mixed(), traces::point());
    let [engine, hand, ratio] = compare(
        101,
        || micros(|| replay_row(&small, &mixed)),
        || micros(|| by_hand.replay_row(&mixed)),
    );
    report(
        "mixed trace against hand-written",
        format!("{engine:.1} µs, {hand:.1} µs"),
        ratio,
        ..=2.5,
    );
    let [on_large, on_small, ratio] = compare(
        101,
        || micros(|| replay_row(&large, &point)),
        || micros(|| replay_row(&small, &point)),
    );
    report(
        "point calls, 3 MB against 10 KB",
        format!("{on_large:.1} µs, {on_small:.1} µs"),
        ratio,
        ..=1.3,
    );
    if std::env::args().any(|argument| argument == "in-process") {
        return Ok(());
    }

    let (binary, folder) = (build_binary()?, tempfile::tempdir()?);
    write_world(folder.path())?;
    const ROWS: usize = 5000;
    fs::write(folder.path().join("rows.jsonl"), format!("{mixed}\n").repeat(ROWS))?;
    let rate = |processes: usize, jobs: &str| {
        let mut command = batch(&binary, folder.path(), "rows.jsonl");
        command.args(["--jobs", jobs]).stdout(Stdio::null());
        let start = Instant::now();
        for child in Vec::from_iter((0..processes).map(|_| command.spawn())) {
            assert!(
                child.and_then(|mut it| it.wait()).is_ok_and(|it| it.success()),
                "the batch failed"
            );
        }
        (processes * ROWS) as f64 / start.elapsed().as_secs_f64()
    };
    let [two, one, ratio] = compare(41, || rate(1, "2"), || rate(1, "1"));
    report(
        "batch, two threads against one",
        format!("{two:.0} rows/s, {one:.0} rows/s"),
        ratio,
        1.8..,
    );
    let [.., ceiling] = compare(21, || rate(2, "1"), || rate(1, "1"));
    println!("  two separate processes, which is the most that this machine gives: {ceiling:.2}×");

    if cfg!(target_os = "linux") {
        let peak = |rows| peak_mib(batch(&binary, folder.path(), "-"), &mixed, rows);
        let (million, tenth) = (peak(1_000_000)?, peak(100_000)?);
        let measured = format!("{million:.1} MiB, {tenth:.1} MiB");
        report("peak memory, 1,000,000 against 100,000", measured, million / tenth, ..=1.2);
    }
    Ok(())
}

fn micros<T>(mut work: impl FnMut() -> T) -> f64 {
    const REPEATS: u32 = 300;
    let start = Instant::now();
    (0..REPEATS).for_each(|_| drop(black_box(work())));
    start.elapsed().as_secs_f64() * 1e6 / f64::from(REPEATS)
}

fn batch(binary: &Path, folder: &Path, input: &str) -> Command {
    let mut command = Command::new(binary);
    command.current_dir(folder).args(["replay", "--worlds", "desk", "--batch", input]);
    command
}

/// Pipes rows through a batch, and reads its peak resident memory once it has answered them all.
fn peak_mib(mut batch: Command, row: &str, rows: usize) -> Outcome<f64> {
    let mut child = batch.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
    let thousand = format!("{row}\n").repeat(1000);
    let feeder = std::thread::spawn(move || {
        (0..rows / 1000).try_for_each(|_| input.write_all(thousand.as_bytes())).map(|()| input)
    });
    let answers = BufReader::new(output).lines().take(rows).map_while(Result::ok);
    assert_eq!(answers.filter(|line| line.contains(r#""status":"PASS""#)).count(), rows);
    let peak = memory_mib(child.id(), "VmHWM")?;
    drop(feeder.join());
    child.wait()?;
    Ok(peak)
}
