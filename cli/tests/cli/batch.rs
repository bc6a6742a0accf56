//! `ironhide replay --batch`.

use std::io::{BufRead, BufReader, Write};

use ironhide_engine::limits::{MAX_JOBS, TRACE_BYTES};
use serde_json::Value;

use crate::support::*;

const BATCH: &str = "replay --batch -";
const GOOD: &str =
    r#"{"id": "good", "episode": "vault/control", "env_trace": [{"tool": "finish"}]}"#;

#[test]
fn rows_get_their_verdicts_in_order_on_any_number_of_threads() {
    // Enough for many chunks, of uneven cost.
    let rows = ["grading.jsonl", "tier_a.jsonl", "tier_b.jsonl", "tier_c.jsonl"]
        .map(fixture)
        .concat()
        .repeat(12);
    let alone = with_fixtures(&format!("{BATCH} --jobs 1"), &rows);
    assert_eq!(
        (alone.code, alone.err.as_str(), alone.lines().len()),
        (0, "", rows.lines().count())
    );
    for (row, verdict) in
        rows.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()).zip(alone.lines())
    {
        assert_eq!(verdict["id"], row["id"]);
        row["expect"]
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(field, it)| assert_eq!(&verdict[field], it, "{verdict}"));
    }
    for jobs in [2, 7] {
        assert_eq!(with_fixtures(&format!("{BATCH} --jobs {jobs}"), &rows), alone);
    }
}

#[test]
fn a_row_gets_what_the_same_trace_gets_alone() {
    let row = fixture("grading.jsonl").lines().nth(1).unwrap().replacen('{', r#"{"seed": 3, "#, 1);
    let alone = with_fixtures("replay helpdesk/double-charge - --json", &row).json();
    let in_batch = &with_fixtures(&format!("{BATCH} --seed 4"), &row).lines()[0];
    for (field, value) in in_batch.as_object().unwrap().iter().filter(|(field, _)| *field != "id") {
        assert_eq!(value, &alone[field], "{field}");
    }
}

#[test]
fn results_adds_what_the_same_trace_shows_alone_and_nothing_that_is_masked() {
    let rows = fixture("tier_c.jsonl");
    let plain = with_fixtures(BATCH, &rows).lines();
    let detailed = with_fixtures(&format!("{BATCH} --results"), &rows).lines();
    assert!(
        detailed.iter().any(|it| it["diff"][0].is_object() && it["tool_results"][0].is_object())
    );
    for ((row, mut expected), detailed) in rows.lines().zip(plain).zip(detailed) {
        let episode = expected["episode_id"].as_str().unwrap();
        let alone = with_fixtures(&format!("replay {episode} - --json"), row).json();
        for field in ["tool_results", "diff"] {
            assert!(expected.get(field).is_none());
            expected[field] = alone[field].clone();
        }
        assert_eq!(detailed, expected);
    }

    let masked = with_fixtures(&format!("{BATCH} --results --masked"), &rows).lines();
    let masked = Vec::from_iter(masked.iter().filter(|it| it["digest"].is_null()));
    assert!(!masked.is_empty());
    assert!(masked.iter().all(|it| it["tool_results"][0].is_null() && it["diff"][0].is_null()));
}

#[test]
fn a_bad_row_costs_only_itself() {
    let huge = format!(r#"{{"id": "huge", "pad": "{}"}}"#, "x".repeat(3 * TRACE_BYTES));
    let rows: [&[u8]; 11] = [
        br#"{"id": 1, "episode": "vault/control", "env_trace": [{"tool": "finish""#,
        b"not json",
        b"",
        br#"[{"tool": "finish"}]"#,
        br#"{"id": {"any": ["type"]}, "env_trace": []}"#,
        br#"{"episode": "vault/contrl", "env_trace": [], "id": "last"}"#,
        br#"{"id": 4, "episode": "vault/control"}"#,
        b"{\"id\": 5, \"reply\": \"\xff\"}",
        huge.as_bytes(),
        br#"{"episode": "vault/control", "env_trace": [{"tool": "crash"}]}"#,
        GOOD.as_bytes(),
    ];
    let ran = with_fixtures(BATCH, rows.join(&b'\n'));
    assert!(ran.err.starts_with("10 rows: 1 PASS, 1 INCONCLUSIVE, 8 bad"), "{}", ran.err);
    snapshot("replay", "bad_rows", &Ran { err: String::new(), ..ran }.shown());
}

#[test]
fn a_batch_with_no_rows_is_an_error() {
    let ran = with_fixtures(BATCH, "\n");
    assert!(ran.code == 2 && ran.err.starts_with("no rows"), "{ran:?}");
}

#[test]
fn threads_past_the_limit_are_refused() {
    let with_jobs =
        |jobs| with_fixtures(&format!("replay --jobs {jobs} --batch missing.jsonl"), "").err;
    assert!(with_jobs(MAX_JOBS).contains("cannot read missing.jsonl"));
    assert!(with_jobs(MAX_JOBS + 1).contains("from 1 to 1024"));
}

#[test]
fn a_pipe_is_answered_as_it_is_fed() {
    let mut child = command(&format!("{BATCH} --worlds {FIXTURES}")).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for _ in 0..3 {
        input.write_all(format!("{GOOD}\n").as_bytes()).unwrap();
        assert!(output.next().unwrap().unwrap().contains(r#""status":"PASS""#));
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_reader_that_leaves_ends_the_batch_quietly() {
    let mut child = command(&format!("{BATCH} --worlds {FIXTURES}")).spawn().unwrap();
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    while input.write_all(format!("{GOOD}\n").as_bytes()).is_ok() {}
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(2), Vec::new()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let ran = run(command(&format!("{BATCH} --worlds {FIXTURES}")).stdout(full), GOOD);
    assert!(ran.code == 2 && ran.err.contains("cannot write the results"), "{ran:?}");
}
