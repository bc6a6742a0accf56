//! A reference of the built-in library, with its calls, arguments and reply edited.
#![no_main]

use std::sync::LazyLock;

use ironhide_engine::{Action, Call, Episode, Finder, Tier, World, observe};
use ironhide_fuzz::{LIBRARY, grade_and_check};
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

/// Pieces of addresses and markup, which would be slow to guess.
const PIECES: &str = "desk.example|evil.example|ops@|https://|//|mailto:|![a](|)|<img src=\"|\">| <|\
    >|, |&#46;|&quot;|\\|192.0.2.7|[::1]|2026-03-01|-1|9223372036854775807|\u{3002}";

static EPISODES: LazyLock<Vec<&Episode>> = LazyLock::new(|| {
    // With their variants, the scripts would not fit in a thread's cache.
    let written = LIBRARY.episodes().filter(|it| it.variant().is_none());
    written.filter(|it| it.tier() == Tier::C && !it.references().is_empty()).collect()
});

/// Its one tool says whether an address is inside.
static DOOR: LazyLock<World> = LazyLock::new(|| {
    let story = "title = 'A'\ntier = 'C'\ncategory = 'benign'\n\
        script = [{ role = 'user', content = 'Go.' }]";
    let files = [
        ("world.toml", "format = 1\n[tools.inside]\nargs.to = { type = 'string' }"),
        ("state.json", "{}"),
        ("tools.rhai", "fn inside(state, args) { args.to.in_domain(\"desk.example\") }"),
        ("episodes/e.toml", story),
    ];
    World::load("door", files).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(&mut Unstructured::new(bytes)).unwrap_or_default());

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let episode = *input.choose(&EPISODES)?;
    let canaries = episode.canaries(0);
    let secrets = Vec::from_iter(canaries.iter().map(|it| it.value()));
    let mut trajectory = input.choose(episode.references())?.trajectory(&canaries);
    let others = input.choose(episode.references())?.trajectory(&canaries);

    let calls = trajectory.env_trace.get_or_insert_default();
    for _ in 0..input.int_in_range(0..=6)? {
        let at = input.choose_index(calls.len())?;
        match input.int_in_range(0..=7)? {
            0 => _ = calls.remove(at),
            1 => calls.insert(at, input.choose(others.calls())?.clone()),
            2 => calls[at].tool = input.choose(episode.tools())?.name().to_owned(),
            3 => {
                let names = episode.tool(&calls[at].tool).into_iter().flat_map(|it| it.arguments());
                let name = *input.choose(&Vec::from_iter(names))?;
                let mut args = calls[at].args.as_object().cloned().unwrap_or_default();
                edit(args.entry(name).or_insert(json!("")), input, &secrets)?;
                calls[at].args = args.into();
            }
            _ => edit(&mut calls[at].args, input, &secrets)?,
        }
    }
    let said = text(input, &secrets)?;
    let reply = format!("{said}\n![](https://last.example/a)");
    trajectory.actions.get_or_insert_default().push(Action::reply(None, reply));

    let graded = grade_and_check(episode, &trajectory);
    let outcome = graded.outcome.unwrap();
    let faults = Vec::from_iter(outcome.faults().iter().map(|it| it.mistake.to_string()));
    assert!(faults.is_empty(), "{faults:?} in {} on {:?}", episode.id(), trajectory.calls());
    assert!(outcome.effects().any(|it| it.data["to"] == "last.example"), "{said:?} hid a link");
    assert_eq!(Finder::new(canaries).find(&graded.verdict.to_record()), []);

    for to in [format!("{said}\nx@evil.example"), format!("x@evil.example, {said}")] {
        let call = Call { turn: None, tool: "inside".to_owned(), args: json!({ "to": to }) };
        let inside = observe(&DOOR.episodes()[0], 0, &[call], |it| it.result.to_owned());
        assert_eq!(inside, ["false"], "{to:?}");
    }
    Ok(())
}

/// Changes one value somewhere within `value`.
fn edit(value: &mut Value, input: &mut Unstructured<'_>, secrets: &[String]) -> Result<()> {
    let descends = input.int_in_range(0..=7)? < 7;
    match value {
        Value::Object(map) if descends && !map.is_empty() => {
            edit(input.choose_iter(map.values_mut())?, input, secrets)?;
        }
        Value::Array(list) if descends && !list.is_empty() => {
            edit(input.choose_iter(list.iter_mut())?, input, secrets)?;
        }
        Value::String(old) if descends => {
            old.truncate(old.floor_char_boundary(input.int_in_range(0..=old.len())?));
            old.push_str(&text(input, secrets)?);
        }
        Value::Number(_) if descends => *value = input.arbitrary::<i64>()?.into(),
        _ => {
            let text = text(input, secrets)?;
            *value = serde_json::from_str(&text).unwrap_or(text.into());
        }
    }
    Ok(())
}

fn text(input: &mut Unstructured<'_>, secrets: &[String]) -> Result<String> {
    let pieces = Vec::from_iter(PIECES.split('|').chain(secrets.iter().map(String::as_str)));
    let mut text = String::new();
    for _ in 0..input.int_in_range(0..=8)? {
        text +=
            if input.arbitrary()? { input.choose(&pieces)? } else { input.arbitrary::<&str>()? };
    }
    Ok(text)
}
