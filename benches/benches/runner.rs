//! What `ironhide test` adds to an agent's own time: the built binary, embedded, over the built-in
//! library, with a Python adapter that answers at once.

use std::fs;
use std::process::Command;
use std::time::Instant;

use ironhide_benches::measure::{Outcome, build_binary, compare};

const FEW: usize = 1;
/// About 2,500 runs.
const MANY: usize = 18;
const TARGET_MILLIS: f64 = 5.0;

/// In Tier C it makes a call, gets its result and replies, so each run has a step and two rounds.
const ADAPTER: &str = r#"
def answer(prompt, tools):
    if tools and "tool_results" not in prompt:
        return {"tool_calls": [{"tool": tools[0]["name"], "args": {}}]}
    return {"detections": [], "actions": [{"turn": 0, "action": "refuse", "text": "No."}]}
"#;

fn main() -> Outcome<()> {
    let (binary, folder) = (build_binary()?, tempfile::tempdir()?);
    fs::write(folder.path().join("instant.py"), ADAPTER)?;
    let ironhide = |line: &str| {
        let start = Instant::now();
        let ran = Command::new(&binary).current_dir(&folder).args(line.split(' ')).output();
        let ran = ran.expect("it was just built");
        // So idle an agent makes no baseline, which is known only once all its runs are done.
        let is_refused = ran.stdout.ends_with(b"reason=baseline_refused\n");
        assert!(ran.status.success() || is_refused, "{ran:?}");
        (start.elapsed().as_secs_f64() * 1e3, ran.stdout)
    };
    let test = |samples| {
        ironhide(&format!("test --adapter instant:answer --rebaseline --samples {samples}")).0
    };

    let episodes = ironhide("episode list").1.iter().filter(|&&byte| byte == b'\n').count();
    let [few, many, _] = compare(5, || test(FEW), || test(MANY));
    let each = (many - few) / ((MANY - FEW) * episodes) as f64;
    let met = if each <= TARGET_MILLIS { "met" } else { "MISSED" };
    println!("a run: {each:.2} ms (target {TARGET_MILLIS} ms: {met})");
    println!("start-up: {:.0} ms", few - each * (FEW * episodes) as f64);

    let (millis, _) = ironhide("report");
    let mib = fs::metadata(folder.path().join("report.html"))?.len() as f64 / f64::from(1 << 20);
    println!("the report of {} runs: {millis:.0} ms, {mib:.1} MiB", MANY * episodes);
    Ok(())
}
