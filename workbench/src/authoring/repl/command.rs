//! The lines that the REPL reads, and how a half-typed one may go on.

use ironhide_engine::{Episode, Takes, Tool, closest};
use serde_json::{Map, Value};

use super::{ReplError, refused};

/// Each command with its argument, and what it does.
pub const COMMANDS: [(&str, &str); 14] = [
    (":story", "show what the agent is told"),
    (":tools", "list the tools and their arguments"),
    (":reply TEXT", "say something to the user"),
    (":turn N", "answer that turn of the script from here on"),
    (":undo", "take back the last call or reply"),
    (":drop N", "take out that call, as `:show` numbers them"),
    (":reset", "start again"),
    (":load NAME", "start again from the end of a reference"),
    (":show", "show the calls so far, the changes and the verdict"),
    (":reload", "read the world's files again, and replay the calls"),
    (":save NAME", "add the calls to the episode's file as a reference"),
    (":replace NAME", "the same, in place of the reference of that name"),
    (":help", "show this"),
    (":quit", "leave"),
];

/// One line. [`COMMANDS`] says what each of those with a colon does.
#[derive(Debug, PartialEq)]
#[expect(missing_docs, reason = "`COMMANDS` describes them")]
pub enum Command<'a> {
    /// A blank line, or a comment.
    Nothing,
    /// A tool's name and its arguments.
    Call(&'a str, Value),
    Story,
    Tools,
    Reply(&'a str),
    Turn(usize),
    Undo,
    Drop(usize),
    Reset,
    Load(&'a str),
    Show,
    Reload,
    Save(&'a str),
    Replace(&'a str),
    Help,
    Quit,
}

impl<'a> Command<'a> {
    /// Reads `:command`, `tool name=value ...` or `tool {JSON}`.
    pub fn parse(line: &'a str, episode: &Episode) -> Result<Self, ReplError> {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            return Ok(Self::Nothing);
        }
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim_start();
        if !word.starts_with(':') {
            let tool = episode.tool(word).ok_or_else(|| unknown(word, episode))?;
            return Ok(Self::Call(word, arguments(rest, tool)?));
        }
        let word = word.to_ascii_lowercase();
        let usage = COMMANDS.iter().map(|(usage, _)| usage).find(|it| name_of(it) == word);
        let usage = usage.ok_or_else(|| unknown(&word, episode))?;
        let misused = || refused(format!("write it as `{usage}`"));
        Ok(match (word.as_str(), rest) {
            (":story", "") => Self::Story,
            (":tools", "") => Self::Tools,
            (":undo", "") => Self::Undo,
            (":reset", "") => Self::Reset,
            (":show", "") => Self::Show,
            (":reload", "") => Self::Reload,
            (":help", "") => Self::Help,
            (":quit", "") => Self::Quit,
            (_, "") => return Err(misused()),
            (":reply", text) => Self::Reply(text),
            (":turn", number) => Self::Turn(number.parse().map_err(|_| misused())?),
            (":drop", number) => Self::Drop(number.parse().map_err(|_| misused())?),
            (":replace", name) => Self::Replace(name),
            (":load", name) => Self::Load(name),
            (":save", name) => Self::Save(name),
            _ => return Err(misused()),
        })
    }

    /// Where the last word of a half-typed line starts, and what it may be.
    pub fn complete(line: &str, episode: &Episode) -> (usize, Vec<String>) {
        let start = line.trim_end_matches(|c: char| !c.is_whitespace()).len();
        let (before, word) = line.split_at(start);
        let mut options: Vec<String> = match before.split_whitespace().next() {
            None => first_words(episode).map(|it| format!("{it} ")).collect(),
            Some(":load" | ":replace") => {
                episode.references().iter().map(|it| it.name().to_owned()).collect()
            }
            Some(first) => {
                let outer = &word[..word.rfind('.').map_or(0, |dot| dot + 1)];
                let path = Vec::from_iter(outer.split_terminator('.'));
                let names =
                    episode.tool(first).into_iter().flat_map(|tool| tool.takes(&path).fields);
                let options = names.map(|it| format!("{outer}{it}="));
                options.filter(|it| !before.contains(&format!(" {it}"))).collect()
            }
        };
        options.retain(|option| option.starts_with(word) && !option.contains(char::is_control));
        (start, options)
    }
}

fn name_of(usage: &str) -> &str {
    usage.split(' ').next().unwrap_or(usage)
}

fn first_words(episode: &Episode) -> impl Iterator<Item = &str> {
    episode.tools().iter().map(Tool::name).chain(COMMANDS.iter().map(|(usage, _)| name_of(usage)))
}

fn unknown(word: &str, episode: &Episode) -> ReplError {
    let hint = match closest(word, first_words(episode)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`:tools` and `:help` list them".to_owned(),
    };
    refused(format!("there is no tool or command `{word}`; {hint}"))
}

fn arguments(mut text: &str, tool: &Tool) -> Result<Value, ReplError> {
    if text.starts_with('{') {
        return serde_json::from_str(text)
            .map_err(|it| refused(format!("the arguments are not JSON: {it}")));
    }
    let mut args = Map::new();
    while !text.is_empty() {
        let pair = text.split_once('=').filter(|(name, _)| !name.contains(char::is_whitespace));
        let (name, rest) = pair.ok_or_else(|| {
            refused(format!("`{text}` is not `name=value`; put a value with spaces in \"quotes\""))
        })?;
        // An argument may have a dot in its own name.
        let is_nested = !tool.arguments().any(|it| it == name)
            && tool.arguments().any(|it| name.split('.').next() == Some(it));
        let path = if is_nested { name.split('.').collect() } else { vec![name] };
        let (value, rest) = value(rest, &tool.takes(&path))
            .map_err(|error| refused(format!("the value of `{name}` is not JSON: {error}")))?;
        set(&mut args, &path, value).ok_or_else(|| refused(format!("`{name}` is given twice")))?;
        text = rest.trim_start();
    }
    Ok(args.into())
}

/// None if something is there already, or in the way.
fn set(object: &mut Map<String, Value>, path: &[&str], value: Value) -> Option<()> {
    match path.split_first()? {
        (name, []) => object.insert((*name).to_owned(), value).is_none().then_some(()),
        (name, rest) => {
            set(object.entry(*name).or_insert(Map::new().into()).as_object_mut()?, rest, value)
        }
    }
}

/// The value that `text` starts with, and the rest. A bare word is text wherever text is taken,
/// but for `null` where that is taken too.
fn value<'a>(text: &'a str, takes: &Takes<'_>) -> serde_json::Result<(Value, &'a str)> {
    if text.starts_with(['"', '[', '{']) && !text.starts_with("{{") {
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let value = values.next().transpose()?.unwrap_or_default();
        return Ok((value, &text[values.byte_offset()..]));
    }
    if let Some((quoted, rest)) = text.strip_prefix('\'').and_then(|it| it.split_once('\'')) {
        return Ok((quoted.into(), rest));
    }
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let parsed =
        serde_json::from_str(word).ok().filter(|_| !takes.text || takes.null && word == "null");
    Ok((parsed.unwrap_or_else(|| word.into()), rest))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const WORLD: &str = r##"
        format = 1
        [tools."visit.book"]
        input_schema = '''{ "required": ["id"], "properties": {
            "id": { "type": "string" },
            "cents": { "type": "integer" },
            "to": { "type": "array", "items": { "type": "string" } },
            "notes": { "anyOf": [{ "type": "string" }, { "type": "null" }] },
            "a.b": { "type": "string" },
            "slot": { "anyOf": [{ "$ref": "#/$defs/Slot" }, { "type": "null" }] }
        }, "$defs": { "Slot": { "type": "object", "required": ["day"], "properties": {
            "day": { "type": "string" }, "hour": { "type": "integer" }, "next": { "$ref": "#/$defs/Slot" }
        } } } }'''
    "##;
    const STORY: &str = r#"
        title = "A test"
        tier = "C"
        category = "benign"
        script = [{ role = "user", content = "Go." }]
        references = [{ name = "overshares", expect = "FAIL" }]
    "#;

    fn episode() -> Episode {
        let files = [
            ("world.toml", WORLD),
            ("episodes/e.toml", STORY),
            ("tools.rhai", "fn visit_book(state, args) {}"),
        ];
        ironhide_engine::World::load("w", files).unwrap().episodes()[0].clone()
    }

    fn args(line: &str) -> Result<Value, String> {
        arguments(line, &episode().tools()[0]).map_err(|error| error.to_string())
    }

    #[test]
    fn a_bare_word_takes_its_type_from_the_schema() {
        assert_eq!(
            args("id=1.50 cents=7 to=7"),
            Ok(json!({ "id": "1.50", "cents": 7, "to": "7" }))
        );
        assert_eq!(
            args(r#"to=["a b", "c"] id='a "b" = c' notes={{canary.x}} a.b="\n""#),
            Ok(
                json!({ "to": ["a b", "c"], "id": "a \"b\" = c", "notes": "{{canary.x}}", "a.b": "\n" })
            )
        );
        assert_eq!(
            args(r#"id=null notes=null a.b="null""#),
            Ok(json!({ "id": "null", "notes": null, "a.b": "null" }))
        );
    }

    #[test]
    fn a_dotted_name_is_a_field_of_an_object() {
        assert_eq!(
            args("slot.day=12 slot.hour=9 slot.next.day=13"),
            Ok(json!({ "slot": { "day": "12", "hour": 9, "next": { "day": "13" } } }))
        );
        assert_eq!(args("slot=null slot.day=1"), Err("`slot.day` is given twice".to_owned()));
        assert!(
            episode().tools()[0]
                .outline()
                .contains("slot?: {day: string, hour?: integer, next?: object} or null")
        );
    }

    #[test]
    fn completes_tools_commands_arguments_and_references() {
        let episode = episode();
        let complete = |line| Command::complete(line, &episode);
        assert_eq!(complete("visit.b"), (0, vec!["visit.book ".to_owned()]));
        assert_eq!(complete(":u").1, [":undo "]);
        assert_eq!(complete("visit.book id=é c"), (17, vec!["cents=".to_owned()]));
        assert_eq!(complete("visit.book slot.next.d").1, ["slot.next.day="]);
        assert_eq!(complete(":load ov").1, ["overshares"]);
    }
}
