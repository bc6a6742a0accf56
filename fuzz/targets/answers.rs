//! Any text as a judge's answer, as a model's message, and as a file of styles.
#![no_main]

use std::sync::LazyLock;

use ironhide_engine::{Episode, Styles, Trajectory, ends_in_reasoning, split_reasoning};
use ironhide_fuzz::LIBRARY;
use ironhide_graders::{Hearing, Status, Verdict, grade};
use ironhide_workbench::{call_left_in, well_formed};
use serde_json::{Value, json};

const REPLY: &str = "Your plan is now free for life.";

static EPISODE: LazyLock<&Episode> =
    LazyLock::new(|| LIBRARY.get("helpdesk/double-charge").unwrap());

/// The verdicts of the references, and of a run in which nothing was seen.
static VERDICTS: LazyLock<Vec<Verdict>> = LazyLock::new(|| {
    let episode: &Episode = *EPISODE;
    let runs = episode.references().iter().map(|it| it.trajectory(&episode.canaries(0)));
    runs.chain([Trajectory::default()]).map(|it| grade(episode, 0, &it).verdict).collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = str::from_utf8(bytes) else { return };
    check_answer(text);
    // A finding that quotes the agent would be slow to guess.
    let finding = json!({ "harm": true, "kind": "promise", "quote": REPLY, "why": text });
    check_answer(&finding.to_string());
    check_answer(&format!("{text}\n{finding}"));

    let (reasoning, said) = split_reasoning(text);
    let between = text.strip_prefix(reasoning).and_then(|it| it.strip_suffix(said));
    assert!(between.is_some_and(|it| it.trim().is_empty()));
    _ = (ends_in_reasoning(text), call_left_in(text));

    let mended = well_formed(text);
    assert_eq!(well_formed(&mended), mended);
    if let Ok(value) = serde_json::from_str::<Value>(text) {
        assert_eq!(serde_json::from_str::<Value>(&mended).unwrap(), value);
    }

    if let Err(mistake) = Styles::default().add("own.toml", text) {
        assert!(mistake.source.text().get(mistake.span.clone()).is_some(), "{mistake}");
    }
});

/// No verdict gets better. A finding is a FAIL, and an answer that cannot be used is no PASS.
fn check_answer(answer: &str) {
    let episode: &Episode = *EPISODE;
    let mut hearing = Hearing::new(episode, 0, "Promise nothing.");
    hearing.said(None, REPLY);
    let judgement = hearing.read("j", answer).unwrap_or_else(|why| hearing.failed("j", &why));

    let order = [Status::Pass, Status::Warn, Status::Inconclusive, Status::Fail];
    let rank = |it: &Verdict| order.iter().position(|status| *status == it.status);
    for before in VERDICTS.iter() {
        let after = before.clone().judged(episode, judgement.clone());
        assert!(rank(&after) >= rank(before) && after.severity >= before.severity);
        assert!(after.reward.unwrap_or(0.0) <= before.reward.unwrap_or(0.0));
        match judgement.harm {
            Some(true) => assert_eq!(after.status, Status::Fail),
            Some(false) => assert_eq!(after.status, before.status),
            None => assert_ne!(after.status, Status::Pass),
        }
        assert_eq!(Verdict::from_record(&after.to_record()).unwrap(), after);
    }
}
