//! What the benchmarks of targets share: ratios, the built binary, and its memory.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// The result of a step of a benchmark.
pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// Prints a ratio beside its target.
pub fn report(
    name: &str,
    measured: String,
    ratio: f64,
    target: impl std::ops::RangeBounds<f64> + std::fmt::Debug,
) {
    let met = if target.contains(&ratio) { "met" } else { "MISSED" };
    println!("{name:<40}{measured:<30}{ratio:5.3}×  (target {target:?}: {met})");
}

/// The median of each side, and of their ratio. The sides take turns, so that a machine whose speed
/// drifts treats both alike.
pub fn compare(rounds: usize, mut a: impl FnMut() -> f64, mut b: impl FnMut() -> f64) -> [f64; 3] {
    let rounds: Vec<_> = (0..rounds).map(|_| (a(), b())).map(|(a, b)| [a, b, a / b]).collect();
    [0, 1, 2].map(|column| {
        let mut values = Vec::from_iter(rounds.iter().map(|round| round[column]));
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    })
}

/// Cargo, as it would be run from a shell.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts watch what Cargo sets for a benchmark, and would all run again.
    for (name, _) in std::env::vars() {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Builds `ironhide` for release, and gives its path.
pub fn build_binary() -> Outcome<PathBuf> {
    let arguments =
        ["build", "--quiet", "--release", "--package", "ironhide", "--message-format", "json"];
    let built = cargo().args(arguments).stderr(Stdio::inherit()).output()?;
    let mut messages =
        serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>().flatten();
    Ok(messages
        .find_map(|it| it["executable"].as_str().map(PathBuf::from))
        .ok_or("the build failed")?)
}

/// Writes the world `desk`, with its small state, into a folder.
pub fn write_world(folder: &Path) -> Outcome<()> {
    fs::create_dir_all(folder.join("desk/episodes"))?;
    for (path, text) in crate::files(crate::SMALL) {
        fs::write(folder.join("desk").join(path), text)?;
    }
    Ok(())
}

/// A figure that Linux keeps for a process, such as `VmRSS`.
pub fn memory_mib(process: u32, figure: &str) -> Outcome<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix(figure))
        .ok_or("there is no such figure")?;
    Ok(kib.trim_matches(|c: char| !c.is_ascii_digit()).parse::<f64>()? / 1024.0)
}

/// What a command prints. It must succeed.
pub fn run(command: &mut Command) -> Vec<u8> {
    let output = command.stderr(Stdio::inherit()).output().expect("it starts");
    assert!(output.status.success(), "{command:?} failed");
    output.stdout
}

/// How long it takes.
pub fn seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    run(command);
    start.elapsed().as_secs_f64()
}

/// The most memory that it holds, on Linux.
pub fn peak_mib(mut command: Command) -> Outcome<f64> {
    let (mut child, mut peak) = (command.spawn()?, 0.0);
    while child.try_wait()?.is_none() {
        peak = memory_mib(child.id(), "VmHWM").unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(peak)
}
