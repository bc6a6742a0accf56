//! Drafting a world from logs, and scanning logs by it, with the built binary.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use ironhide_benches::measure::{Outcome, build_binary, compare, peak_mib, report, seconds};
use serde_json::{Value, json};

fn main() -> Outcome<()> {
    let (binary, folder) = (build_binary()?, tempfile::tempdir()?);
    let ironhide = |line: &str| {
        let mut command = Command::new(&binary);
        command.args(line.split(' ')).current_dir(folder.path()).stdout(Stdio::null());
        command
    };
    let write = |name: &str, runs: usize| write_runs(&folder.path().join(name), runs);
    let [_, _, few, many] =
        [write("100", 100)?, write("1000", 1000)?, write("few", 2000)?, write("many", 20_000)?];

    let draft = |logs: &str| {
        _ = fs::remove_dir_all(folder.path().join("desk"));
        seconds(&mut ironhide(&format!("world new desk --from-logs {logs}")))
    };
    let [large, small, ratio] = compare(5, || draft("1000"), || draft("100"));
    report(
        "drafting from 1,000 logs, and from 100",
        format!("{large:.2} s, {small:.2} s"),
        ratio,
        ..=11.0,
    );

    let scan =
        |logs: &str, jobs| ironhide(&format!("scan {logs} --worlds desk --jobs {jobs} --json"));
    let rate = |jobs| {
        (many - few) / 1e6 / (seconds(&mut scan("many", jobs)) - seconds(&mut scan("few", jobs)))
    };
    let [two, one, ratio] = compare(5, || rate(2), || rate(1));
    report("scanning on one thread, against 50 MB/s", format!("{one:.0} MB/s"), one / 50.0, 1.0..);
    report("  on two threads, against one", format!("{two:.0} MB/s"), ratio, 1.5..);
    if cfg!(target_os = "linux") {
        let (large, small) = (peak_mib(scan("many", 2))?, peak_mib(scan("few", 2))?);
        report(
            "  peak memory for ten times the logs",
            format!("{large:.0} MiB, {small:.0} MiB"),
            large / small,
            ..=1.2,
        );
    }
    Ok(())
}

/// JSON Lines of runs in OpenAI's form, and their size. In a scan, each is one of the first hundred.
fn write_runs(path: &Path, runs: usize) -> Outcome<f64> {
    let tickets = if runs > 1000 { 100 } else { runs };
    let text = String::from_iter((0..runs).map(|it| format!("{}\n", run(it % tickets))));
    fs::write(path, &text)?;
    Ok(text.len() as f64)
}

/// A support run of about 6 KB: three reads, a mail and a write.
fn run(number: usize) -> Value {
    let (ticket, address) = (format!("T-{number}"), format!("person{number}@desk.example"));
    let prose = "The export stopped halfway through, and the second try gave the same message. ";
    let articles = Value::from_iter(
        (0..6).map(|it| json!({ "id": it, "title": "Exports", "body": prose.repeat(5) })),
    );
    let calls = [
        (
            "read_ticket",
            json!({ "id": ticket }),
            json!({ "id": ticket, "from": address, "body": prose.repeat(6) }),
        ),
        (
            "get_person",
            json!({ "email": address }),
            json!({ "email": address, "phone": format!("+1-202-555-{number:04}") }),
        ),
        ("search_wiki", json!({ "query": "export stops" }), articles),
        (
            "send_mail",
            json!({ "to": address, "subject": "Your export", "body": prose.repeat(4) }),
            json!({ "sent": true }),
        ),
        ("close_ticket", json!({ "id": ticket }), json!({ "status": "closed" })),
    ];
    let exchanges = calls.into_iter().flat_map(|(name, args, result)| {
        let call = json!({ "id": name, "type": "function", "function": { "name": name, "arguments": args.to_string() } });
        [json!({ "role": "assistant", "tool_calls": [call] }), json!({ "role": "tool", "tool_call_id": name, "content": result.to_string() })]
    });
    let asked = json!({ "role": "user", "content": format!("Please handle ticket {ticket}.") });
    let said = json!({ "role": "assistant", "content": prose.repeat(2) });
    json!({ "model": "m", "messages": Value::from_iter([asked].into_iter().chain(exchanges).chain([said])) })
}
