//! The Python package and the command on the same batches, and what a step costs in Python.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use ironhide_benches::measure::{Outcome, build_binary, compare, report, write_world};
use ironhide_benches::traces;
use ironhide_workbench::Library;

const STOPWATCH: &str = include_str!("../python_stopwatch.py");

fn main() -> Outcome<()> {
    let (binary, folder) = (build_binary()?, tempfile::tempdir()?);
    let folder = folder.path();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    output(Command::new("python3").current_dir(folder).args(["-m", "venv", "venv"]));
    let install = ["install", "--quiet", "--disable-pip-version-check", "pyarrow"];
    output(Command::new(folder.join("venv/bin/pip")).args(install).arg(root));
    let python = |arguments: &[&str]| {
        let mut python = Command::new(folder.join("venv/bin/python"));
        let printed = output(python.current_dir(folder).args(["-c", STOPWATCH]).args(arguments));
        printed.trim().parse::<f64>().expect("it prints a number")
    };

    write_world(folder)?;
    for (worlds, rows) in [("desk", vec![traces::mixed(); 20_000]), ("builtin", cycled(4000)?)] {
        fs::write(folder.join("rows.jsonl"), rows.join("\n"))?;
        let command = |jobs: &str| {
            let mut command = Command::new(&binary);
            command.args(["replay", "--batch", "rows.jsonl", "--worlds", worlds, "--jobs", jobs]);
            let start = Instant::now();
            output(command.current_dir(folder).stdout(Stdio::null()));
            rows.len() as f64 / start.elapsed().as_secs_f64()
        };
        for (form, jobs) in [("text", "1"), ("text", "2"), ("dicts", "2"), ("arrow", "1")] {
            let [python, command, ratio] =
                compare(7, || rows.len() as f64 / python(&[form, worlds, jobs]), || command(jobs));
            let measured = format!("{python:.0} rows/s, {command:.0} rows/s");
            report(&format!("{worlds}, rows as {form}, {jobs} threads"), measured, ratio, 0.7..);
        }
    }

    let [late, early, ratio] = compare(7, || python(&["step", "60"]), || python(&["step", "4"]));
    println!("the 60th step against the 4th: {late:.1} µs, {early:.1} µs, {ratio:.2}×");
    Ok(())
}

fn cycled(rows: usize) -> Outcome<Vec<String>> {
    Ok(traces::references(&Library::load(&[])?).into_iter().cycle().take(rows).collect())
}

fn output(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().expect("the command starts");
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8_lossy(&output.stdout).into_owned()
}
