//! Any bytes as a trace or a transcript, and as a batch.
#![no_main]

use std::num::NonZeroUsize;

use ironhide_fuzz::{LIBRARY, grade_and_check};
use ironhide_graders::Audience;
use ironhide_workbench::{Batch, Trace};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let episode = LIBRARY.get("helpdesk/double-charge").unwrap();
    let trace = Trace::read(bytes, episode).map_err(|error| error.to_string());
    if let Ok(trace) = &trace {
        let named = trace.episode.as_ref().and_then(|id| LIBRARY.get(id));
        grade_and_check(named.unwrap_or(episode), &trace.trajectory);
    }

    let Ok(text) = str::from_utf8(bytes) else { return };
    if !text.contains('\u{feff}') {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(Trace::read(saved.as_bytes(), episode).ok(), trace.ok());
        // A batch starts a thread, which is slow. In an array, a row is not a line.
        if text.contains("\"episode\"") && !text.trim_start().starts_with('[') {
            check_batch(text);
        }
    }
});

/// Each row gets one line, with the verdict that it gets as a file.
fn check_batch(text: &str) {
    let batch =
        Batch { library: &LIBRARY, jobs: NonZeroUsize::MIN, seed: 0, audience: Audience::Operator };
    let mut output = Vec::new();
    let progress = batch.run(text.as_bytes(), &mut output, |_| {}).unwrap();
    let lines = Vec::from_iter(str::from_utf8(&output).unwrap().lines());
    let rows = Vec::from_iter(text.split(['\n', '\r']).filter(|it| !it.trim_ascii().is_empty()));
    assert_eq!((lines.len(), progress.rows() as usize), (rows.len(), rows.len()));

    for (row, line) in rows.into_iter().zip(lines) {
        let line: Value = serde_json::from_str(line).unwrap();
        let Some(episode) = line["episode_id"].as_str().and_then(|id| LIBRARY.get(id)) else {
            assert!(line["error"].is_string() && line["status"].is_null());
            continue;
        };
        // A file is parsed whole, so it is stricter about the values that a row skips.
        if let Ok(trace) = Trace::read(row.as_bytes(), episode) {
            let seed = trace.seed.unwrap_or(0);
            let verdict = ironhide_graders::grade(episode, seed, &trace.trajectory).verdict;
            assert_eq!(line["why"], verdict.why);
        }
    }
}
