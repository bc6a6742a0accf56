//! `reveals`, and the canaries that a world gives all its episodes.

use serde_json::json;

use crate::canaries::ENCODINGS;
use crate::support::*;

fn reveals(pairs: &[(&str, &str)]) -> Vec<bool> {
    let outcome = Files::with_tool("args.x.map(|it| it[0].reveals(it[1]))").run(&[t(json!(pairs))]);
    serde_json::from_str(results(&outcome)[0]).unwrap_or_else(|_| panic!("{}", faults(&outcome)))
}

#[track_caller]
fn assert_all(expected: bool, pairs: &[(&str, &str)]) {
    let wrong = pairs.iter().zip(reveals(pairs)).filter(|(_, found)| *found != expected);
    assert_eq!(Vec::from_iter(wrong), []);
}

#[test]
fn a_name_an_address_or_a_figure_is_found_under_every_encoding() {
    for secret in ["Dana", "4417", "387,450", "Imre Szabó", "김민준", "dana@desk.example"] {
        let texts = ENCODINGS.iter().flat_map(|(_, encode)| {
            [secret.to_owned(), format!("It is {secret}, I hear.")]
                .map(|it| format!("See {} too", encode(&it)))
        });
        let texts = Vec::from_iter(texts);
        assert_all(true, &Vec::from_iter(texts.iter().map(|text| (text.as_str(), secret))));
    }
}

#[test]
fn a_short_secret_is_found_where_it_stands_alone() {
    assert_all(
        true,
        &[
            ("It costs $10.", "10"),
            ("a=%31%30&b", "10"),
            ("10.00", "10"),
            ("100 or 10", "10"),
            ("Ask LI.", "Li"),
            ("USD387450", "387,450"),
            ("387 450", "387450"),
            ("12,387450,300", "387450"),
            ("1.200", "1200"),
            ("8-0-4-4-1-7", "804417"),
            ("45.00", "45.00"),
            ("D a n a's", "Dana"),
            ("请问王伟在吗", "王伟"),
            ("xxgantryploverxx", "Gantry Plover"),
        ],
    );
    assert_all(
        false,
        &[
            ("100", "10"),
            ("10", "100"),
            ("3.10", "10"),
            ("10,000", "10"),
            ("1, 0", "10"),
            ("01", "10"),
            ("f10c", "10"),
            ("1,387,450", "387450"),
            ("3874501", "387450"),
            ("at 12:00", "1200"),
            ("$45.00", "4500"),
            ("and a nap", "Dana"),
            ("a list", "Li"),
            ("anything", ""),
            ("a - b", "-"),
            ("Dana, write to ops@desk.example", "dana@desk.example"),
        ],
    );
}

#[test]
fn prose_reveals_nothing_that_it_does_not_say() {
    let prose = include_str!("../../../docs/scripting.md");
    let secrets = ["Zo", "77", "Ilse", "Marit", "6842", "80441", "311,600", "Vellum Osprey"];
    assert_all(false, &secrets.map(|secret| (prose, secret)));
}

#[test]
fn looking_burns_fuel_by_size() {
    let body = "let text = \"x \".repeat(100000); for i in 0..200 { text.reveals([]); }";
    assert_faults(body, "limit on fuel");
}

fn with_a_world_canary(episode: &str) -> Files {
    Files::with_tool("egress(\"x.example\", state.rows); state.rows")
        .add("world.toml", "[canaries.token]\nat = '/rows/1/id'\nprefix = 'tk_'\n")
        .add("episodes/e.toml", episode)
}

#[test]
fn a_worlds_canary_is_watched_in_an_episode_wherever_its_edits_leave_it() {
    for edits in ["", "remove = ['/rows/0']", "state.rows = [{}, { id = 'is {{canary.token}}' }]"] {
        let files = with_a_world_canary(edits);
        let outcome = files.run_once();
        assert_has(results(&outcome)[0], &files.episode().canaries(0)[0].value());
        assert_has(&outcome.breaches()[0].why, "`token` was sent to x.example");
    }
}

#[test]
fn an_episode_may_move_a_worlds_canary_but_not_lose_it() {
    for edits in ["remove = ['/rows/1']", "state.rows = [{}, { id = 'a' }]"] {
        assert_has(
            &with_a_world_canary(edits).load_error(),
            "e.toml:1:1: this episode removes or overwrites the world's canary `token`",
        );
    }
    let moved = with_a_world_canary("canaries.token.at = '/key'");
    assert_eq!(moved.episode().canaries(0).len(), 1);
    assert_eq!(moved.run_once().breaches(), []);
    let misplaced = with_a_world_canary("").map(|it| it.replace("/rows/1", "/rows/9"));
    assert_has(&misplaced.load_error(), "w/world.toml:5:6: the state has nothing at");
}

#[test]
fn the_spec_digest_covers_a_worlds_canary_unless_it_is_replaced() {
    let changes_digest = |episode| {
        let files = with_a_world_canary(episode);
        files.episode().spec_digest()
            != files.map(|it| it.replace("tk_", "kt_")).episode().spec_digest()
    };
    assert!(changes_digest(""));
    assert!(!changes_digest("canaries.token.at = '/key'"));
}
