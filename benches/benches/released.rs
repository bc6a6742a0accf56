//! This build against release 0.1, both as commands and on the same worlds.
//!
//! The release is built from its commit once, unless `RELEASED` is the path of such a build.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ironhide_benches::measure::{
    Outcome, build_binary, cargo, compare, peak_mib, report, run, seconds,
};
use ironhide_benches::traces;
use ironhide_workbench::Library;
use serde_json::{Value, json};

const COMMIT: &str = "eeaaad10cf5a142677ab58dedad6e07cbd50ed5d";
const ROWS: usize = 500;
const VARIANTS: usize = 10_000;

fn main() -> Outcome<()> {
    let tree = Path::new(env!("CARGO_TARGET_TMPDIR")).join("release-0.1");
    let (binaries, folder) = ([build_binary()?, build_release(&tree)?], tempfile::tempdir()?);
    references(&binaries, &tree.join("worlds"), folder.path())?;
    start(&binaries, folder.path());
    find(&binaries, folder.path())?;
    variants(&binaries, &tree.join("worlds/payments"), folder.path())
}

fn build_release(tree: &Path) -> Outcome<PathBuf> {
    if !tree.join("worlds").exists() {
        fs::create_dir_all(tree)?;
        let mut git = Command::new("git");
        let archive =
            git.args(["archive", COMMIT]).current_dir("..").stdout(Stdio::piped()).spawn()?;
        run(Command::new("tar").arg("-xC").arg(tree).stdin(archive.stdout.ok_or("no pipe")?));
    }
    if let Some(built) = std::env::var_os("RELEASED") {
        return Ok(built.into());
    }
    let build =
        ["build", "--release", "--locked", "--package", "ironhide", "--target-dir", "target"];
    run(cargo().args(build).current_dir(tree));
    Ok(tree.join("target/release/ironhide"))
}

/// The release's own library, so that a change to the worlds is not taken for one to the engine.
fn references(binaries: &[PathBuf; 2], worlds: &Path, folder: &Path) -> Outcome<()> {
    let rows = traces::references(&Library::load(&[worlds.to_owned().into()])?);
    let batch = Batches::write(worlds, &rows, [2, 12], folder)?;
    let [ours, theirs] = binaries.each_ref().map(|it| run(&mut batch.command(Command::new(it), 0)));
    assert!(ours == theirs, "the two give different answers");

    let [ours, theirs, ratio] =
        compare(7, || batch.seconds(&binaries[0]), || batch.seconds(&binaries[1]));
    let measured = format!("{:.0} µs, {:.0} µs", ours * 1e6, theirs * 1e6);
    report("a reference of the library", measured, ratio, ..=0.333);
    if let [Some(ours), Some(theirs)] = binaries.each_ref().map(|it| batch.instructions(it)) {
        let measured = format!("{:.2} M, {:.2} M", ours / 1e6, theirs / 1e6);
        report("  in instructions, by callgrind", measured, ours / theirs, ..=0.333);

        // The same traces, on the library as it is now.
        let now = Batches { worlds: "../worlds".into(), ..batch };
        let ours = now.instructions(&binaries[0]).ok_or("callgrind failed")?;
        let measured = format!("{:.2} M, {:.2} M", ours / 1e6, theirs / 1e6);
        report("  with today's worlds on this side", measured, ours / theirs, ..=0.125);
    }
    Ok(())
}

/// Each with its own library.
fn start(binaries: &[PathBuf; 2], folder: &Path) {
    // A database for each, since the release cannot open one that this build has migrated.
    let plan = |binary, database| {
        let arguments = ["test", "--dry-run", "--database", database];
        seconds(Command::new(binary).args(arguments).current_dir(folder))
    };
    let [ours, theirs, ratio] =
        compare(21, || plan(&binaries[0], "ours.db"), || plan(&binaries[1], "theirs.db"));
    report(
        "planning a test",
        format!("{:.0} ms, {:.0} ms", ours * 1e3, theirs * 1e3),
        ratio,
        ..=1.0,
    );
}

fn find(binaries: &[PathBuf; 2], folder: &Path) -> Outcome<()> {
    let user = |n| json!({ "id": n, "name": { "first": "Ada", "last": format!("Lind{n}") }, "zip": "10001" });
    let state = json!({ "users": Value::from_iter((1..=ROWS).map(user)) });
    let tool = "fn user(state, args) { state.users.find(|it| it.name.last == args.last).id }";
    let story = "title = 'Find'\ntier = 'C'\ncategory = 'benign'\nscript = [{ role = 'user', content = 'Go.' }]";
    let world = folder.join("retail");
    fs::create_dir_all(world.join("episodes"))?;
    fs::write(
        world.join("world.toml"),
        "format = 1\n[tools.user]\nargs.last = { type = 'string' }",
    )?;
    fs::write(world.join("state.json"), state.to_string())?;
    fs::write(world.join("tools.rhai"), tool)?;
    fs::write(world.join("episodes/find.toml"), story)?;

    let calls = vec![json!({ "tool": "user", "args": { "last": format!("Lind{ROWS}") } }); 10];
    let row = json!({ "episode": "retail/find", "env_trace": calls }).to_string();
    let batch = Batches::write(&world, &[row], [10, 410], folder)?;
    let nanos = |binary| batch.seconds(binary) * 1e9 / (calls.len() * ROWS) as f64;
    let [ours, theirs, ratio] = compare(11, || nanos(&binaries[0]), || nanos(&binaries[1]));
    report(
        "`find` by a nested field, for a row",
        format!("{ours:.0} ns, {theirs:.0} ns"),
        ratio,
        ..=0.1,
    );
    Ok(())
}

/// One of the library's episodes, with that many more variants.
fn variants(binaries: &[PathBuf; 2], original: &Path, folder: &Path) -> Outcome<()> {
    let (world, library) = (folder.join("payments"), Library::load(&[original.to_owned().into()])?);
    run(Command::new("cp").arg("-R").args([original, &world]));
    let episode =
        library.episodes().find(|it| it.variant().is_some()).ok_or("it has no variants")?;
    let (name, text) =
        episode.vars().iter().find_map(|(name, it)| Some((name, it.as_str()?))).ok_or("no text")?;
    let tables = (0..VARIANTS).map(|n| {
        format!("\n[[variants]]\nname = 'v{n}'\nvars.{name} = {}\n", json!(format!("{text} {n}")))
    });
    fs::write(
        folder.join(episode.source().name()),
        tables.fold(episode.source().text().to_owned(), |all, it| all + it.as_str()),
    )?;

    let id = format!("{}/v5000", episode.id().rsplit_once('/').ok_or("it is no variant")?.0);
    let replay = |binary| {
        let mut command = Command::new(binary);
        command
            .args(["replay", &id, "--reference", "safe", "--worlds"])
            .arg(&world)
            .stdout(Stdio::null());
        command
    };
    let time = |binary| seconds(&mut replay(binary));
    let [ours, theirs, ratio] = compare(3, || time(&binaries[0]), || time(&binaries[1]));
    report("one of 10,000 variants", format!("{ours:.2} s, {theirs:.2} s"), ratio, ..=0.1);
    if cfg!(target_os = "linux") {
        let (ours, theirs) = (peak_mib(replay(&binaries[0]))?, peak_mib(replay(&binaries[1]))?);
        println!(
            "  peak memory: {ours:.0} MiB (target: under 143, which is 150 MB), {theirs:.0} MiB"
        );
    }
    Ok(())
}

/// A short batch and a long one. Their difference leaves out starting and warming up.
struct Batches {
    worlds: PathBuf,
    files: [PathBuf; 2],
    more_rows: f64,
}

impl Batches {
    fn write(worlds: &Path, rows: &[String], repeats: [usize; 2], folder: &Path) -> Outcome<Self> {
        let files = ["short.jsonl", "long.jsonl"].map(|name| folder.join(name));
        for (file, repeats) in files.iter().zip(repeats) {
            fs::write(file, (rows.join("\n") + "\n").repeat(repeats))?;
        }
        Ok(Self {
            worlds: worlds.to_owned(),
            files,
            more_rows: (rows.len() * (repeats[1] - repeats[0])) as f64,
        })
    }

    fn command(&self, mut command: Command, file: usize) -> Command {
        command.args(["replay", "--jobs", "1", "--worlds"]).arg(&self.worlds);
        command.arg("--batch").arg(&self.files[file]);
        command
    }

    /// For one row.
    fn seconds(&self, binary: &Path) -> f64 {
        let [short, long] =
            [0, 1].map(|file| seconds(&mut self.command(Command::new(binary), file)));
        (long - short) / self.more_rows
    }

    /// For one row, if Valgrind is installed.
    fn instructions(&self, binary: &Path) -> Option<f64> {
        let count = |file| {
            let mut valgrind = Command::new("valgrind");
            valgrind.args(["--tool=callgrind", "--callgrind-out-file=/dev/null"]).arg(binary);
            let log = String::from_utf8(self.command(valgrind, file).output().ok()?.stderr).ok()?;
            log.split_once("Collected :")?.1.split_whitespace().next()?.parse::<f64>().ok()
        };
        Some((count(1)? - count(0)?) / self.more_rows)
    }
}
