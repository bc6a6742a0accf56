//! `ironhide.toml`. Its keys are the flags of `test`, and it is read by adding flags to the command.
//!
//! So clap checks a value from the file as it checks a typed one, and a new flag of `test` needs
//! nothing here. A flag that the file must treat otherwise says so itself, with `add = InFile::…`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::slice;
use std::sync::OnceLock;

use clap::builder::{ArgExt, CommandExt};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, Parser};
use ironhide_engine::closest;
use ironhide_graders::Format;
use ironhide_workbench::{read_text, write_atomically};
use toml::{Spanned, Table, Value};
use yaml_rust2::{Yaml, YamlLoader};

use crate::failure::Failure;

pub(crate) const FILE: &str = "ironhide.toml";
const FILE_BYTES: usize = 1 << 20;

/// The command line. Within Python, the process's own is the interpreter's.
pub(crate) static WORDS: OnceLock<Vec<OsString>> = OnceLock::new();

pub(crate) fn words() -> &'static [OsString] {
    WORDS.get().map_or(&[], Vec::as_slice)
}

/// The group of the flags that name an agent, of which a command takes one.
pub(crate) const DRIVER: &str = "driver";

/// How the file treats an argument, where that is not as usual.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum InFile {
    /// It is no key: it is about one use of the command, or would keep a gate green for ever.
    Never,
    /// It holds for every command that has the flag.
    Everywhere,
    /// Its value may be written on several lines.
    Multiline,
    /// A list stands for its items with commas between them.
    CommaSeparated,
    /// This argument takes the place of that key, unless it is given as `false`.
    Replaces(&'static str),
}

impl ArgExt for InFile {}

/// Marks a command that drives or gates an agent. In the others, a key's name means something else.
#[derive(Debug, Clone)]
pub(crate) struct AboutAnAgent;

impl CommandExt for AboutAnAgent {}

/// The commands that a key holds for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// Those about an agent, unless they name a driver of their own.
    Driver,
    Everywhere,
    Agent,
}

/// Flags override the environment, which overrides the file.
pub(crate) fn parse<T: Parser>() -> Result<T, Failure> {
    let matches = matches(without_empty_variables(T::command()), words().to_vec(), read)?;
    T::from_arg_matches(&matches).map_err(Failure::message)
}

/// The words are parsed alone first, so that `--help` works whatever is in the file, and so that a
/// mistake is blamed on the one of the two that made it.
fn matches(
    mut command: Command,
    mut words: Vec<OsString>,
    read: impl FnOnce() -> Result<String, Failure>,
) -> Result<ArgMatches, Failure> {
    let typed = command.try_get_matches_from_mut(&words).map_err(Failure::Usage)?;
    if typed.subcommand_name() == Some("init") {
        return Ok(typed);
    }
    let added = flags_from_file(&command, &typed, &read()?)?;
    if added.is_empty() {
        return Ok(typed);
    }
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end..end, added.into_iter().map(OsString::from));
    command.try_get_matches_from_mut(&words).map_err(|error| {
        let text = error.to_string();
        mistake(text.lines().next().unwrap_or_default().trim_start_matches("error: "))
    })
}

/// Whether the flag is on the command line itself.
pub(crate) fn was_typed(flag: &str) -> bool {
    words().iter().any(|word| word.to_string_lossy().split('=').next() == Some(flag))
}

/// Adds to the list under a key the items that it lacks, and says how many. All else stays as it is.
pub(crate) fn add_to_list(key: &str, items: &[&str]) -> Result<usize, Failure> {
    let (text, added) = with_items(read()?, key, items)?;
    write_atomically(Path::new(FILE), text.as_bytes()).map_err(mistake)?;
    Ok(added)
}

fn with_items(mut text: String, key: &str, items: &[&str]) -> Result<(String, usize), Failure> {
    let settings: BTreeMap<String, Spanned<Value>> =
        toml::from_str(&text).map_err(|it| mistake(it.message()))?;
    let old = settings.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, it)| it);
    let held =
        old.map(Spanned::get_ref).map(|it| it.as_array().map_or(slice::from_ref(it), |it| it));
    let is_held = |item: &str| held.into_iter().flatten().any(|it| it.as_str() == Some(item));
    // A string is written the same in JSON and in TOML.
    let lines =
        items.iter().filter(|it| !is_held(it)).map(|it| format!("\n  {},", serde_json::json!(it)));
    let lines = Vec::from_iter(lines);
    let new = lines.concat();
    match old {
        _ if lines.is_empty() => {}
        Some(old) if old.get_ref().is_array() => text.insert_str(old.span().start + 1, &new),
        Some(old) => {
            text.replace_range(old.span(), &format!("[{new}\n  {},\n]", &text[old.span()]))
        }
        None if text.is_empty() => {
            text = format!("format = {}\n\n{key} = [{new}\n]\n", Format::VERSION)
        }
        None => text = format!("{}\n\n{key} = [{new}\n]\n", text.trim_end()),
    }
    Ok((text, lines.len()))
}

/// The `agent_id` in the file that the hosted service's client writes. Nothing else there is read.
pub(crate) fn hosted_agent_id() -> Result<Option<String>, Failure> {
    const HOSTED: &str = ".ironhide.yml";
    let mistake = |problem: String| Failure::message(format!("{HOSTED}: {problem}"));
    let text = match read_text(Path::new(HOSTED), FILE_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.map_err(|error| mistake(error.to_string()))?,
    };
    let documents = YamlLoader::load_from_str(&text).map_err(|error| mistake(error.to_string()))?;
    let mut settings = documents.iter().filter_map(Yaml::as_hash).flatten();
    match settings
        .find(|(key, _)| key.as_str().is_some_and(|it| it.eq_ignore_ascii_case("agent_id")))
    {
        None | Some((_, Yaml::Null)) => Ok(None),
        Some((_, Yaml::String(id))) => Ok(Some(id.trim().to_owned()).filter(|it| !it.is_empty())),
        Some(_) => Err(mistake("`agent_id` is text, such as agt_1a2b3c".to_owned())),
    }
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

/// Empty if there is no file.
fn read() -> Result<String, Failure> {
    match read_text(Path::new(FILE), FILE_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        other => Ok(other.map_err(mistake)?.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

/// Every key, with those of a kind together.
fn keys(root: &Command) -> Vec<(String, Scope)> {
    let mut test = root.find_subcommand("test").expect("there is such a command").clone();
    test.build();
    let drivers = Vec::from_iter(
        test.get_groups().filter(|it| it.get_id() == DRIVER).flat_map(|it| it.get_args()),
    );
    let scope = |arg: &Arg| match arg.get() {
        Some(InFile::Everywhere) => Scope::Everywhere,
        _ if drivers.contains(&arg.get_id()) => Scope::Driver,
        _ => Scope::Agent,
    };
    let is_key = |arg: &&Arg| {
        arg.get() != Some(&InFile::Never) && !matches!(arg.get_action(), ArgAction::Help)
    };
    let mut flags = Vec::from_iter(test.get_arguments().filter(is_key));
    flags.sort_by_key(|arg| (scope(arg), Reverse(arg.get_help_heading())));
    flags.into_iter().filter_map(|arg| Some((arg.get_long()?.to_owned(), scope(arg)))).collect()
}

fn flags_from_file(
    root: &Command,
    mut typed: &ArgMatches,
    text: &str,
) -> Result<Vec<String>, Failure> {
    let (keys, mut command) = (keys(root), root);
    while let Some((name, inner)) = typed.subcommand() {
        (command, typed) = (command.find_subcommand(name).expect("it was just parsed"), inner);
    }
    let flag = |key: &str| command.get_arguments().find(|arg| arg.get_long() == Some(key));
    let is_given = |arg: &Arg| {
        typed.value_source(arg.get_id().as_str()).is_some_and(|it| it != ValueSource::DefaultValue)
    };
    let is_off =
        |arg: &Arg| matches!(typed.try_get_one::<bool>(arg.get_id().as_str()), Ok(Some(&false)));
    let drivers = keys.iter().filter(|(_, scope)| *scope == Scope::Driver);
    let has_driver = drivers.filter_map(|(key, _)| flag(key)).any(is_given);
    let has_agent = command.get::<AboutAnAgent>().is_some();

    let mut flags = Vec::new();
    for (key, value) in settings(text, &keys)? {
        let applies = match keys.iter().find(|(it, _)| *it == key) {
            Some((_, Scope::Everywhere)) => true,
            Some((_, Scope::Driver)) => has_agent && !has_driver,
            _ => has_agent,
        };
        let replaces = |arg: &Arg| matches!(arg.get(), Some(InFile::Replaces(it)) if *it == key);
        let is_replaced =
            command.get_arguments().any(|arg| replaces(arg) && is_given(arg) && !is_off(arg));
        if let Some(arg) = flag(&key).filter(|arg| applies && !is_replaced && !is_given(arg)) {
            flags.extend(as_flags(&key, &value, arg)?);
        }
    }
    Ok(flags)
}

/// Each key as its flag is spelt.
fn settings(text: &str, keys: &[(String, Scope)]) -> Result<Table, Failure> {
    // Not the parser's own report, whose source line may hold a password.
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        mistake(format_args!("line {line}: {}", error.message()))
    })?;
    let known = || keys.iter().map(|(key, _)| key.as_str());
    let mut settings = Table::new();
    let mut entries = Vec::from_iter(table);
    // First, since a later format may have keys that this release does not know.
    entries.sort_by_key(|(key, _)| !key.eq_ignore_ascii_case("format"));
    for (written, value) in entries {
        let key = written.to_lowercase().replace('_', "-");
        match key.as_str() {
            "format" if value.as_integer() == Some(Format::VERSION.into()) => continue,
            "format" => {
                let version = Format::VERSION;
                return Err(mistake(format_args!("this release reads only `format = {version}`")));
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

fn as_flags(key: &str, value: &Value, arg: &Arg) -> Result<Vec<String>, Failure> {
    let is = |mark| arg.get::<InFile>() == Some(&mark);
    let word = |value: &Value| match value {
        // "ci\baseline.json" is good TOML, and names a file with a backspace in it.
        Value::String(text) if text.contains(char::is_control) && !is(InFile::Multiline) => {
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
    let words = match (arg.get_action(), value) {
        (ArgAction::SetTrue, Value::Boolean(on)) => {
            return Ok(Vec::from_iter(on.then(|| format!("--{key}"))));
        }
        (ArgAction::SetTrue, _) => return Err(mistake(format_args!("`{key}` is true or false"))),
        (ArgAction::Append, Value::Array(items)) => {
            items.iter().map(word).collect::<Result<_, _>>()?
        }
        (_, Value::Array(items)) if is(InFile::CommaSeparated) => {
            vec![items.iter().map(word).collect::<Result<Vec<_>, _>>()?.join(",")]
        }
        _ => vec![word(value)?],
    };
    Ok(words.into_iter().map(|word| format!("--{key}={word}")).collect())
}

#[cfg(test)]
mod tests {
    use clap::{Args, CommandFactory};

    use super::*;
    use crate::Cli;

    /// All that a later release would have to write.
    #[derive(Args)]
    struct NewFlags {
        #[arg(long, default_value_t = 1)]
        max_retries: u32,

        #[arg(long, group = DRIVER)]
        agent_socket: Option<String>,

        #[arg(long, add = InFile::Never)]
        watch: bool,
    }

    fn test_with(flags: &str, file: &str) -> Result<ArgMatches, String> {
        let command = Cli::command().mut_subcommand("test", NewFlags::augment_args);
        let words = ["ironhide", "test"].into_iter().chain(flags.split_whitespace());
        let all = matches(command, words.map(OsString::from).collect(), || Ok(file.to_owned()));
        Ok(all.map_err(|it| it.in_brief().unwrap())?.remove_subcommand().unwrap().1)
    }

    #[test]
    fn a_new_flag_of_test_is_a_key_of_the_file() {
        let retries = |flags, file| {
            test_with(flags, file).map(|it| *it.get_one::<u32>("max_retries").unwrap())
        };
        assert_eq!(retries("", ""), Ok(1));
        assert_eq!(retries("", "max_retries = 5"), Ok(5));
        assert_eq!(retries("--max-retries 2", "max-retries = 5"), Ok(2));
        for (file, message) in [
            ("max-retries = 'many'", "ironhide.toml: invalid value 'many' for '--max-retries"),
            (
                "max-retrys = 5",
                "ironhide.toml: unknown key `max-retrys`; did you mean `max-retries`?",
            ),
            ("watch = true", "ironhide.toml: unknown key `watch`"),
        ] {
            let error = retries("", file).unwrap_err();
            assert!(error.starts_with(message), "{error}");
        }
    }

    #[test]
    fn items_are_added_to_a_list_however_it_is_written() {
        for (file, added, expected) in [
            ("", 2, "format = 1\n\ncase = [\n  \"a\",\n  \"b\",\n]\n"),
            ("jobs = 2 # quick", 2, "jobs = 2 # quick\n\ncase = [\n  \"a\",\n  \"b\",\n]\n"),
            ("Case = 'a' # ours\n", 1, "Case = [\n  \"b\",\n  'a',\n] # ours\n"),
            ("case = [\n  'b', # ours\n]\n", 1, "case = [\n  \"a\",\n  'b', # ours\n]\n"),
            ("case = ['a', 'b']", 0, "case = ['a', 'b']"),
        ] {
            let written = with_items(file.to_owned(), "case", &["a", "b"]).ok();
            assert_eq!(written, Some((expected.to_owned(), added)));
        }
    }

    #[test]
    fn a_new_driver_replaces_the_files_and_is_replaced_like_any_other() {
        let drivers = |flags, file| {
            let matches = test_with(flags, file).unwrap();
            ["agent_socket", "adapter"].map(|id| matches.contains_id(id))
        };
        assert_eq!(drivers("", "agent-socket = 'u'"), [true, false]);
        assert_eq!(drivers("--agent-socket u", "adapter = 'a:b'"), [true, false]);
        assert_eq!(drivers("--adapter a:b", "agent-socket = 'u'"), [false, true]);
    }

    #[test]
    fn every_key_of_release_0_1_is_still_one_and_is_listed_in_its_order() {
        let released = Vec::from_iter(
            "adapter agent-factory mcp-agent agent-cmd model reference worlds database url agent-id \
             masked python allow-real-tools mcp-tool base-url system-prompt timeout label samples \
             filter jobs advisory block-on baseline out"
                .split(' '),
        );
        let keys = keys(&Cli::command());
        let mut names = Vec::from_iter(keys.iter().map(|(name, _)| name.as_str()));
        for never in ["rebaseline", "dry-run", "json", "resume", "help"] {
            assert!(!names.contains(&never), "{never}");
        }
        names.retain(|name| released.contains(name));
        assert_eq!(names, released);
    }
}
