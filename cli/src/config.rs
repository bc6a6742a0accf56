//! `ironhide.toml`. Its keys are flags' names, so it is read by adding those flags to the command.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, Parser};
use ironhide_engine::closest;
use ironhide_workbench::read_text;
use toml::{Table, Value};

use crate::failure::Failure;

pub(crate) const FILE: &str = "ironhide.toml";
const FILE_BYTES: usize = 1 << 20;
/// The only version of the file so far.
const FORMAT: i64 = 1;

/// One of these in the command takes the place of the file's.
const DRIVERS: [&str; 6] =
    ["adapter", "agent-factory", "mcp-agent", "agent-cmd", "model", "reference"];
/// These may be written on several lines.
const COMMANDS: [&str; 2] = ["mcp-agent", "agent-cmd"];
/// These hold for every command that has the flag.
const EVERYWHERE: [&str; 2] = ["worlds", "database"];
/// These are about the agent. Not `rebaseline`, which would keep a gate green for ever.
const FOR_THE_AGENT: [&str; 17] = [
    "url",
    "agent-id",
    "masked",
    "python",
    "allow-real-tools",
    "mcp-tool",
    "base-url",
    "system-prompt",
    "timeout",
    "label",
    "samples",
    "filter",
    "jobs",
    "advisory",
    "block-on",
    "baseline",
    "out",
];
/// In these commands the same names mean other things.
const WITHOUT_AN_AGENT: [&str; 6] = ["replay", "regrade", "report", "world", "serve", "admin"];

/// Flags override the environment, which overrides the file.
pub(crate) fn parse<T: Parser>() -> Result<T, Failure> {
    let mut command = without_empty_variables(T::command());
    let mut words = Vec::from_iter(std::env::args_os());
    let mut matches = command.try_get_matches_from_mut(&words).map_err(Failure::Usage)?;
    let added = if matches.subcommand_name() == Some("init") {
        Vec::new()
    } else {
        flags_from_file(&command, &matches)?
    };
    if !added.is_empty() {
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(end..end, added);
        matches = command.try_get_matches_from_mut(&words).map_err(|error| {
            let text = error.to_string();
            mistake(text.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })?;
    }
    T::from_arg_matches(&matches).map_err(Failure::message)
}

/// Whether the flag is on the command line itself.
pub(crate) fn was_typed(flag: &str) -> bool {
    std::env::args_os().any(|word| word.to_string_lossy().split('=').next() == Some(flag))
}

/// A pipeline sets a variable to nothing where it means to leave it unset.
fn without_empty_variables(command: Command) -> Command {
    let is_empty =
        |arg: &Arg| arg.get_env().and_then(std::env::var_os).is_some_and(|it| it.is_empty());
    command
        .mut_args(|arg| if is_empty(&arg) { arg.env(None) } else { arg })
        .mut_subcommands(without_empty_variables)
}

fn mistake(problem: impl std::fmt::Display) -> Failure {
    Failure::message(format!("{FILE}: {problem}"))
}

fn flags_from_file(
    mut command: &Command,
    mut matches: &ArgMatches,
) -> Result<Vec<OsString>, Failure> {
    let has_agent = matches.subcommand_name().is_some_and(|name| !WITHOUT_AN_AGENT.contains(&name));
    while let Some((name, inner)) = matches.subcommand() {
        (command, matches) = (command.find_subcommand(name).expect("it was just parsed"), inner);
    }
    let flag = |key: &str| command.get_arguments().find(|arg| arg.get_long() == Some(key));
    let is_given = |arg: &Arg| {
        matches
            .value_source(arg.get_id().as_str())
            .is_some_and(|it| it != ValueSource::DefaultValue)
    };
    let has_driver = DRIVERS.into_iter().filter_map(flag).any(is_given);
    // `world check DIR` names its worlds without the flag.
    let names_worlds =
        command.get_positionals().any(|arg| arg.get_id() == "folders" && is_given(arg));

    let mut flags = Vec::new();
    for (key, value) in read()? {
        let applies = match key.as_str() {
            "worlds" => !names_worlds,
            key if DRIVERS.contains(&key) => has_agent && !has_driver,
            key => has_agent || EVERYWHERE.contains(&key),
        };
        if let Some(arg) = flag(&key).filter(|arg| applies && !is_given(arg)) {
            flags.extend(as_flags(&key, &value, arg.get_action())?.into_iter().map(OsString::from));
        }
    }
    Ok(flags)
}

/// Each key as its flag is spelt.
fn read() -> Result<Table, Failure> {
    let text = match read_text(Path::new(FILE), FILE_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Table::new()),
        other => other.map_err(mistake)?.replace("\r\n", "\n").replace('\r', "\n"),
    };
    // Not the parser's own report, whose source line may hold a password.
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        mistake(format_args!("line {line}: {}", error.message()))
    })?;
    let known = || DRIVERS.into_iter().chain(EVERYWHERE).chain(FOR_THE_AGENT);
    let mut settings = Table::new();
    let mut entries = Vec::from_iter(table);
    // First, since a later format may have keys that this release does not know.
    entries.sort_by_key(|(key, _)| !key.eq_ignore_ascii_case("format"));
    for (written, value) in entries {
        let key = written.to_lowercase().replace('_', "-");
        match key.as_str() {
            "format" if value.as_integer() == Some(FORMAT) => continue,
            "format" => {
                return Err(mistake(format_args!("this release reads only `format = {FORMAT}`")));
            }
            "api-key" => {
                return Err(mistake("a key does not belong in this file; set IRONHIDE_API_KEY"));
            }
            key if known().any(|it| it == key) => {}
            key => {
                let hint = closest(key, known()).map(|meant| format!("did you mean `{meant}`?"));
                let hint = hint.unwrap_or_else(|| {
                    format!("the keys are {}", Vec::from_iter(known()).join(", "))
                });
                return Err(mistake(format_args!("unknown key `{written}`; {hint}")));
            }
        }
        if settings.insert(key, value).is_some() {
            return Err(mistake(format_args!("`{written}` is given twice")));
        }
    }
    Ok(settings)
}

fn as_flags(key: &str, value: &Value, action: &ArgAction) -> Result<Vec<String>, Failure> {
    let word = |value: &Value| match value {
        // "ci\baseline.json" is good TOML, and names a file with a backspace in it.
        Value::String(text) if text.contains(char::is_control) && !COMMANDS.contains(&key) => {
            Err(mistake(format_args!(
                "`{key}` holds a control character; write a path with `/`, or in single quotes"
            )))
        }
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        Value::Boolean(flag) => Ok(flag.to_string()),
        _ => Err(mistake(format_args!("`{key}` cannot be of the type {}", value.type_str()))),
    };
    let words = match (action, value) {
        (ArgAction::SetTrue, Value::Boolean(on)) => {
            return Ok(Vec::from_iter(on.then(|| format!("--{key}"))));
        }
        (ArgAction::SetTrue, _) => return Err(mistake(format_args!("`{key}` is true or false"))),
        (ArgAction::Append, Value::Array(items)) => {
            items.iter().map(word).collect::<Result<_, _>>()?
        }
        (_, Value::Array(items)) if key == "block-on" => {
            vec![items.iter().map(word).collect::<Result<Vec<_>, _>>()?.join(",")]
        }
        _ => vec![word(value)?],
    };
    Ok(words.into_iter().map(|word| format!("--{key}={word}")).collect())
}
