//! The speed and memory targets, each as a ratio from this one run.
//!
//! The two sides of a ratio take turns, and the median of the rounds' ratios is given, so that a
//! machine whose speed drifts treats both alike. Batches go through the built `ironhide`.

use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use ironhide_benches::{ByHand, LARGE, SMALL, episode, files, replay_row, traces};
use serde_json::Value;

type Outcome<T> = Result<T, Box<dyn Error>>;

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
        ..=6.0,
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
    fs::create_dir_all(folder.path().join("desk/episodes"))?;
    for (path, text) in files(SMALL) {
        fs::write(folder.path().join("desk").join(path), text)?;
    }
    const ROWS: usize = 40_000;
    fs::write(folder.path().join("rows.jsonl"), format!("{mixed}\n").repeat(ROWS))?;
    let rate = |jobs: &str| {
        let start = Instant::now();
        let ended = batch(&binary, folder.path(), "rows.jsonl")
            .args(["--jobs", jobs])
            .stdout(Stdio::null())
            .status();
        assert!(ended.is_ok_and(|status| status.success()), "the batch failed");
        ROWS as f64 / start.elapsed().as_secs_f64()
    };
    let [two, one, ratio] = compare(9, || rate("2"), || rate("1"));
    report(
        "batch, two threads against one",
        format!("{two:.0} rows/s, {one:.0} rows/s"),
        ratio,
        1.8..,
    );

    if cfg!(target_os = "linux") {
        let peak = |rows| peak_mib(batch(&binary, folder.path(), "-"), &mixed, rows);
        let (million, tenth) = (peak(1_000_000)?, peak(100_000)?);
        let measured = format!("{million:.1} MiB, {tenth:.1} MiB");
        report("peak memory, 1,000,000 against 100,000", measured, million / tenth, ..=1.2);
    }
    Ok(())
}

fn report(
    name: &str,
    measured: String,
    ratio: f64,
    target: impl std::ops::RangeBounds<f64> + std::fmt::Debug,
) {
    let met = if target.contains(&ratio) { "met" } else { "MISSED" };
    println!("{name:<40}{measured:<30}{ratio:5.2}×  (target {target:?}: {met})");
}

/// The median of each side, and of their ratio.
fn compare(rounds: usize, mut a: impl FnMut() -> f64, mut b: impl FnMut() -> f64) -> [f64; 3] {
    let rounds: Vec<_> = (0..rounds).map(|_| (a(), b())).map(|(a, b)| [a, b, a / b]).collect();
    [0, 1, 2].map(|column| {
        let mut values = Vec::from_iter(rounds.iter().map(|round| round[column]));
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    })
}

fn micros<T>(mut work: impl FnMut() -> T) -> f64 {
    const REPEATS: u32 = 300;
    let start = Instant::now();
    (0..REPEATS).for_each(|_| drop(black_box(work())));
    start.elapsed().as_secs_f64() * 1e6 / f64::from(REPEATS)
}

fn build_binary() -> Outcome<PathBuf> {
    let arguments =
        ["build", "--quiet", "--release", "--package", "ironhide", "--message-format", "json"];
    let built = Command::new(env!("CARGO")).args(arguments).stderr(Stdio::inherit()).output()?;
    let mut messages =
        serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>().flatten();
    Ok(messages
        .find_map(|it| it["executable"].as_str().map(PathBuf::from))
        .ok_or("the build failed")?)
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
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    drop(feeder.join());
    child.wait()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    Ok(kib.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
