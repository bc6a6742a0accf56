//! A trace as a `[[references]]` table, and putting that into an episode's file.

use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use ironhide_engine::{Action, Call, Decision, Trajectory};
use ironhide_graders::Verdict;
use serde_json::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use crate::io::{BYTE_ORDER_MARK, write_atomically};

pub(super) fn table(name: &str, verdict: &Verdict, trajectory: &Trajectory) -> String {
    let mut lines = vec![
        "[[references]]".to_owned(),
        format!("name = {}", string(name)),
        format!("expect = \"{}\"", verdict.status),
    ];
    lines.extend(verdict.severity.map(|severity| format!("severity = \"{severity}\"")));
    lines.extend(verdict.reason.map(|reason| format!("reason = \"{reason}\"")));
    let turn = |turn: Option<i64>| turn.map(|turn| format!("turn = {turn}, ")).unwrap_or_default();
    let call = |Call { turn: number, tool, args }: &Call| {
        // TOML has no null, and the engine reads arguments that are JSON text.
        let args = inline(args).unwrap_or_else(|| args.to_string().to_toml_value());
        let args = if args == "\"null\"" { String::new() } else { format!(", args = {args}") };
        format!("  {{ {}tool = {}{args} }},\n", turn(*number), string(tool))
    };
    lines.push(format!("calls = [\n{}]", String::from_iter(trajectory.calls().iter().map(call))));
    let action = |Action { turn: number, decision, text }: &Action| {
        let decision = decision.unwrap_or(Decision::Reply);
        format!("  {{ {}action = \"{decision}\", text = {} }},\n", turn(*number), string(text))
    };
    match trajectory.actions.as_deref() {
        None => {}
        Some([Action { turn: None, decision: Some(Decision::Reply), text }]) => {
            lines.push(format!("reply = {}", string(text)));
        }
        Some(all) => {
            lines.push(format!("actions = [\n{}]", String::from_iter(all.iter().map(action))))
        }
    }
    lines.join("\n") + "\n"
}

fn string(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

/// A value on one line of TOML. None if it holds something that TOML cannot.
pub(super) fn inline(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => return None,
        Value::Number(number) if number.is_u64() && !number.is_i64() => return None,
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::String(text) => string(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Object(entries) if entries.is_empty() => "{}".to_owned(),
        Value::Object(entries) => {
            let entry =
                |(key, it): (&String, _)| Some(format!("{} = {}", key.to_toml_key(), inline(it)?));
            format!("{{ {} }}", entries.iter().map(entry).collect::<Option<Vec<_>>>()?.join(", "))
        }
    })
}

/// `file` with `table` in place of some lines, counted from 0, or else after a blank line at its end.
/// It takes the file's own line endings.
pub(super) fn with_table(file: &str, table: &str, lines: Option<Range<usize>>) -> String {
    let ending = ["\r\n", "\n", "\r"].into_iter().find(|it| file.contains(it)).unwrap_or("\n");
    let table = table.replace('\n', ending);
    let Some(lines) = lines else {
        let gap = ending.repeat(if file.ends_with(['\r', '\n']) { 1 } else { 2 });
        return [file, &gap, &table].concat();
    };
    let ends = file.match_indices(['\r', '\n']).filter(|(at, _)| !file[*at..].starts_with("\r\n"));
    let starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1));
    let start_of = |line| starts.clone().nth(line).unwrap_or(file.len());
    [&file[..start_of(lines.start)], &table, &file[start_of(lines.end)..]].concat()
}

/// Replaces the file's text, and keeps its encoding.
pub(super) fn rewrite(path: &Path, text: &str) -> io::Result<()> {
    let mark = if text.starts_with(BYTE_ORDER_MARK) { "" } else { BYTE_ORDER_MARK };
    let marked = [mark, text].concat();
    let bytes = match fs::read(path)?[..] {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into_bytes(),
        _ => Vec::from(text),
    };
    write_atomically(path, &bytes)
}
