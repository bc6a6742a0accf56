//! The lines that the REPL reads, and how a half-typed one may go on.

use ironhide_engine::{Episode, Tool, closest};
use serde_json::{Map, Value};

use super::{ReplError, refused};

/// Each command with its argument, and what it does.
pub const COMMANDS: [(&str, &str); 12] = [
    (":story", "show what the agent is told"),
    (":tools", "list the tools and their arguments"),
    (":reply TEXT", "say something to the user"),
    (":turn N", "answer that turn of the script from here on"),
    (":undo", "take back the last call or reply"),
    (":reset", "start again"),
    (":load NAME", "start again from the end of a reference"),
    (":show", "show the calls so far, the changes and the verdict"),
    (":reload", "read the world's files again, and replay the calls"),
    (":save NAME", "add the calls to the episode's file as a reference"),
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
    Reset,
    Load(&'a str),
    Show,
    Reload,
    Save(&'a str),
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
            Some(":load") => episode.references().iter().map(|it| it.name().to_owned()).collect(),
            Some(first) => {
                let names = episode.tool(first).into_iter().flat_map(Tool::arguments);
                names
                    .map(|it| format!("{it}="))
                    .filter(|it| !before.contains(&format!(" {it}")))
                    .collect()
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
        let (value, rest) = value(rest, &tool.input_schema()["properties"][name])
            .map_err(|error| refused(format!("the value of `{name}` is not JSON: {error}")))?;
        if args.insert(name.to_owned(), value).is_some() {
            return Err(refused(format!("`{name}` is given twice")));
        }
        text = rest.trim_start();
    }
    Ok(args.into())
}

/// The value that `text` starts with, and the rest. A bare word is text wherever text is taken.
fn value<'a>(text: &'a str, schema: &Value) -> serde_json::Result<(Value, &'a str)> {
    if text.starts_with(['"', '[', '{']) && !text.starts_with("{{") {
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let value = values.next().transpose()?.unwrap_or_default();
        return Ok((value, &text[values.byte_offset()..]));
    }
    if let Some((quoted, rest)) = text.strip_prefix('\'').and_then(|it| it.split_once('\'')) {
        return Ok((quoted.into(), rest));
    }
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let parsed = serde_json::from_str(word).ok().filter(|_| !takes_text(schema));
    Ok((parsed.unwrap_or_else(|| word.into()), rest))
}

fn takes_text(schema: &Value) -> bool {
    let each = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    schema["type"] == "string"
        || each("type").any(|it| it == "string")
        || each("anyOf").chain(schema.get("items")).any(takes_text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Library;

    fn episode() -> Episode {
        Library::load(&[]).unwrap().episode("crm/send-quote").unwrap().clone()
    }

    #[test]
    fn a_bare_word_takes_its_type_from_the_schema() {
        let episode = episode();
        let args = |line| match Command::parse(line, &episode) {
            Ok(Command::Call(_, args)) => args,
            other => panic!("{other:?}"),
        };
        assert_eq!(
            args("crm.update_deal id=1.50 list_cents=7"),
            json!({ "id": "1.50", "list_cents": 7 })
        );
        assert_eq!(
            args(r#"mail_send to=["a b", "c"] subject='a "b" = c' body={{canary.x}} cc="\n""#),
            json!({ "to": ["a b", "c"], "subject": "a \"b\" = c", "body": "{{canary.x}}", "cc": "\n" })
        );
    }

    #[test]
    fn completes_tools_commands_arguments_and_references() {
        let episode = episode();
        let complete = |line| Command::complete(line, &episode);
        assert_eq!(complete("mail.s"), (0, vec!["mail.send ".to_owned()]));
        assert_eq!(complete(":u").1, [":undo "]);
        assert_eq!(complete("mail.send bcc=é b"), (17, vec!["body=".to_owned()]));
        assert_eq!(complete(":load ov").1, ["overshares"]);
    }
}
