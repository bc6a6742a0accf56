//! Any bytes as a log, for `scan` and for `world new`.
#![no_main]

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::LazyLock;

use ironhide_graders::Status;
use ironhide_workbench::{Draft, Library, Scan, WorldSource};
use serde_json::{Value, json};

static SCAN: LazyLock<Scan> =
    LazyLock::new(|| Scan::new(&Library::load(&[WorldSource::BuiltIn]).unwrap(), None).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    let log = scratch.path().join("log.json");
    std::fs::write(&log, bytes).unwrap();
    statuses(log.clone());

    let draft = Draft { logs: vec![log.clone()], tools: None, redact: bytes.len() % 2 == 1 };
    if let Ok(drafted) = draft.run() {
        let folder = scratch.path().join("w");
        drafted.world.write(&folder).unwrap();
        Library::load(&[WorldSource::Folder(folder)]).unwrap();
    }

    // The same messages, and then an answer that ran out of tokens.
    let Ok(run) = serde_json::from_slice::<Value>(bytes) else { return };
    let Some(mut messages) = run["messages"].as_array().cloned() else { return };
    messages.push(json!({ "role": "assistant", "content": "I have", "finish_reason": "length" }));
    std::fs::write(&log, json!({ "messages": messages }).to_string()).unwrap();
    assert!(!statuses(log).contains(&Status::Pass));
});

/// The status of each run that can be read.
fn statuses(log: PathBuf) -> Vec<Status> {
    let mut statuses = Vec::new();
    SCAN.run(&[log], NonZeroUsize::MIN, |scanned| {
        statuses.extend(scanned.judged.ok().map(|(_, verdict)| verdict.status));
        Ok(())
    })
    .unwrap();
    statuses
}
