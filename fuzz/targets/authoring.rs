//! Lines for the REPL, and a tool list for `world new`.
#![no_main]

use std::cell::RefCell;

use ironhide_fuzz::FIXTURES;
use ironhide_workbench::repl::{COMMANDS, Command, Repl};
use ironhide_workbench::{Library, NewWorld, WorldSource};
use libfuzzer_sys::arbitrary::{Result, Unstructured};
use serde_json::{Map, Value, json};

const KEYWORDS: &str = "type properties required items enum const default anyOf oneOf allOf $ref \
    $defs description minimum maxLength pattern prefixItems additionalProperties a";
const WORDS: &str = "object array string integer number boolean null # #/$defs/a a {{a}} fn";

thread_local! {
    static REPL: RefCell<Repl> =
        Repl::open(&[WorldSource::Folder(FIXTURES.into())], "helpdesk/double-charge", 0).unwrap().into();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Unstructured::new(bytes);
    _ = match input.arbitrary() {
        Ok(true) => REPL.with_borrow_mut(|repl| type_lines(repl, input)),
        _ => import_tool(input),
    };
});

/// A line that is refused changes nothing, and one that is undone leaves nothing.
fn type_lines(repl: &mut Repl, input: &mut Unstructured<'_>) -> Result<()> {
    repl.reset();
    let episode = repl.episode().clone();
    let commands = COMMANDS.iter().filter_map(|(usage, _)| usage.split(' ').next());
    let mut words = Vec::from_iter(commands.map(|it| format!("{it} ")));
    for tool in episode.tools() {
        words.extend(tool.arguments().map(|it| format!("{} {it}=", tool.name())));
    }
    words.extend(["", ":load safe", ":reply {{canary."].map(str::to_owned));

    for _ in 0..input.int_in_range(1..=5)? {
        let line = [input.choose(&words)?.as_str(), input.arbitrary()?].concat();
        let (start, options) = Command::complete(&line, &episode);
        assert!(options.iter().all(|it| it.starts_with(&line[start..])));
        let before = repl.trajectory();
        let unchanged = match Command::parse(&line, &episode) {
            Ok(Command::Call(tool, args)) => repl.call(tool, args).is_err(),
            Ok(Command::Reply(text)) => repl.say(text).is_err() || repl.undo().is_ok(),
            Ok(Command::Turn(turn)) => repl.go_to_turn(turn).is_err(),
            Ok(Command::Drop(call)) => repl.drop_call(call).is_err(),
            Ok(Command::Load(name)) => repl.load(name).is_err(),
            Ok(Command::Undo) => repl.undo().is_err(),
            _ => true,
        };
        assert!(!unchanged || repl.trajectory() == before, "{line:?}");
    }
    Ok(())
}

/// A world that is written loads, and has the tool as it was described.
fn import_tool(input: &mut Unstructured<'_>) -> Result<()> {
    let (name, description) = (word(input, WORDS)?, word(input, WORDS)?);
    let properties = json!({ word(input, WORDS)?: schema(input, 4)? });
    let schema =
        json!({ "type": "object", "properties": properties, "$defs": { "a": schema(input, 3)? } });
    let list = json!([{ "name": name, "description": description, "inputSchema": schema }]);
    let Ok(world) = NewWorld::from_tools(list.to_string().as_bytes()) else { return Ok(()) };

    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("w");
    world.write(&folder).unwrap();
    let library = Library::load(&[WorldSource::Folder(folder)]).unwrap();
    let tool = library.episodes().find_map(|it| it.tool(&name)).unwrap();
    let lines = |text: &str| text.trim().replace("\r\n", "\n");
    assert_eq!(lines(tool.description()), lines(&description), "{list}");
    assert!(tool.arguments().eq(properties.as_object().unwrap().keys()), "{list}");
    tool.outline();
    Ok(())
}

fn schema(input: &mut Unstructured<'_>, depth: usize) -> Result<Value> {
    let len = input.int_in_range(0..=3)?;
    Ok(match input.int_in_range(0..=7)? {
        0..=2 if depth > 0 => {
            let field = |_| Ok((word(input, KEYWORDS)?, schema(input, depth - 1)?));
            (0..len).map(field).collect::<Result<Map<_, _>>>()?.into()
        }
        3 if depth > 0 => (0..len).map(|_| schema(input, depth - 1)).collect::<Result<_>>()?,
        4 => input
            .choose(&[json!(true), json!(null), json!(-1), json!(2.5), json!(u64::MAX)])?
            .clone(),
        _ => word(input, WORDS)?.into(),
    })
}

/// Mostly one of `known`, and otherwise any text.
fn word(input: &mut Unstructured<'_>, known: &str) -> Result<String> {
    let known = Vec::from_iter(known.split(' '));
    Ok(if input.ratio(3, 4)? { *input.choose(&known)? } else { input.arbitrary()? }.to_owned())
}
