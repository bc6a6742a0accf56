//! The `helpdesk` world with one file replaced by the input, and then its references.
#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ironhide_engine::{Mistake, World, builtin_names};
use ironhide_fuzz::{FIXTURES, grade_and_check};

/// The input replaces the first file whose mark it holds.
const FILES: [(&str, &str); 6] = [
    ("tier", "episodes/double-charge.toml"),
    ("[tools", "world.toml"),
    ("fn completion", "episodes/double-charge.rhai"),
    ("fn on_", "rules.rhai"),
    ("fn ", "tools.rhai"),
    ("", "state.json"),
];

static HELPDESK: LazyLock<BTreeMap<&str, String>> = LazyLock::new(|| {
    let read = |path| std::fs::read_to_string(format!("{FIXTURES}/helpdesk/{path}")).unwrap();
    FILES.map(|(_, path)| (path, read(path))).into()
});

static BUILTINS: LazyLock<Vec<String>> =
    LazyLock::new(|| builtin_names().into_iter().map(|it| it.to_string()).collect());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A byte that is not UTF-8 stands for a call of a built-in, which would be slow to guess.
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for &byte in chunk.invalid() {
            let pick = usize::from(byte) + 128 * (text.len() % 2);
            text.extend([".", &BUILTINS[pick % BUILTINS.len()], "()"]);
        }
    }
    let (_, path) = FILES.into_iter().find(|(mark, _)| text.contains(mark)).unwrap();
    let load = |text: String| {
        let mut files = HELPDESK.clone();
        files.insert(path, text);
        World::load("w", files)
    };

    let world = match load(text.clone()) {
        Ok(world) => world,
        Err(error) => {
            assert!(!error.mistakes.is_empty());
            return error.mistakes.iter().for_each(check_mistake);
        }
    };
    world.todos().chain(world.discarded_results()).for_each(|it| check_mistake(&it));
    for episode in world.episodes() {
        for reference in episode.references() {
            let graded = grade_and_check(episode, &reference.trajectory(&episode.canaries(0)));
            let faults = graded.outcome.iter().flat_map(|it| it.faults());
            faults.for_each(|fault| check_mistake(&fault.mistake));
        }
    }
    if !text.contains(['\r', '\u{feff}']) {
        let saved = load(format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        let digests = |it: &World| Vec::from_iter(it.episodes().iter().map(|it| it.spec_digest()));
        assert_eq!(digests(&saved), digests(&world));
    }
});

/// It says something, and points at whole characters of its file.
fn check_mistake(mistake: &Mistake) {
    let underlined = mistake.source.text().get(mistake.span.clone());
    assert!(underlined.is_some() && !mistake.message.is_empty(), "{:?}: {mistake}", mistake.span);
}
