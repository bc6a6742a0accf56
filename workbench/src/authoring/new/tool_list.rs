//! Reads a list of tools as MCP, OpenAI or Anthropic writes it.

use std::collections::BTreeMap;
use std::io::{self, Read};

use ironhide_engine::Tool;
use ironhide_engine::limits::TRACE_BYTES;
use serde_json::{Value, json};

use crate::io::text;

#[derive(Default)]
pub(super) struct ToolList {
    pub tools: Vec<ToolDefinition>,
    pub notes: Vec<String>,
    /// Each tool's name, by that of its function.
    by_function: BTreeMap<String, String>,
}

pub(super) struct ToolDefinition {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// Why no world can be made from a list of tools.
#[derive(Debug, thiserror::Error)]
pub enum ToolListError {
    /// The input could not be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// It is not JSON.
    #[error("it is not valid JSON: {0}")]
    Malformed(#[from] serde_json::Error),
    /// The list as a whole is of no use.
    #[error("{0}")]
    Unusable(String),
    /// One of its tools cannot be taken.
    #[error("the tool `{name}`: {problem}")]
    Tool {
        /// The tool's name.
        name: String,
        /// What is wrong, and how to mend it.
        problem: String,
    },
}

use ToolListError::Unusable;

const ASK_THE_SERVER: &str = "for an MCP server, run it and save its answer to `tools/list`, as \
    \"From an MCP server\" in docs/world-commands.md shows";

impl ToolList {
    pub(super) fn read(input: impl Read) -> Result<Self, ToolListError> {
        let text = text::read_within(input, TRACE_BYTES)?;
        if text.trim_start().starts_with(|c| !matches!(c, '{' | '[')) {
            return Err(Unusable(format!("it is not a list of tools in JSON; {ASK_THE_SERVER}")));
        }
        let document: Value = serde_json::from_str(&text)?;
        if field(&document, &["mcpservers"]).is_some() {
            return Err(Unusable(format!(
                "it names MCP servers, and not their tools; {ASK_THE_SERVER}"
            )));
        }
        if let Some(error) = field(&document, &["error"]) {
            return Err(Unusable(format!("it is an error, and not a list of tools: {error}")));
        }
        let result = field(&document, &["result"]).unwrap_or(&document);
        let entries = match field(result, &["tools", "functions"]).unwrap_or(result) {
            Value::Array(entries) => entries.as_slice(),
            one if field(one, &["name", "function"]).is_some() => std::slice::from_ref(one),
            _ => &[],
        };

        let mut list = Self::default();
        (1..).zip(entries).try_for_each(|(number, entry)| list.add(number, entry))?;
        if list.tools.is_empty() {
            let wanted = "give an MCP `tools/list` result, or OpenAI or Anthropic tool definitions";
            return Err(Unusable(format!("it holds no tool with a name and a schema; {wanted}")));
        }
        if field(result, &["nextcursor"]).is_some() {
            list.notes.push("the list has a `nextCursor`, so its server has more tools".to_owned());
        }
        Ok(list)
    }

    fn add(&mut self, number: usize, entry: &Value) -> Result<(), ToolListError> {
        let tool = field(entry, &["function"]).unwrap_or(entry);
        let schema = field(tool, &["inputschema", "parameters"]);
        let name = field(tool, &["name"]).and_then(Value::as_str);
        let kind = field(entry, &["type"]).and_then(Value::as_str);
        if let Some(kind) =
            kind.filter(|it| schema.is_none() && !it.eq_ignore_ascii_case("function"))
        {
            let name = name.unwrap_or(kind);
            self.notes.push(format!("`{name}` is left out: a `{kind}` tool has no schema to keep"));
            return Ok(());
        }
        let name =
            name.ok_or_else(|| Unusable(format!("tool {number} in the list has no `name`")))?;
        let refused = |it: &str| ToolListError::Tool { name: name.to_owned(), problem: it.into() };
        // It goes into a script, so it is checked before anything is written with it.
        Tool::check_name(name).map_err(|help| refused(&format!("to name a tool, {help}")))?;
        let function = Tool::function_name(name);
        if let Some(twin) = self.by_function.insert(function.clone(), name.to_owned()) {
            return Err(refused(&if twin == name {
                "it is in the list twice; remove one".to_owned()
            } else {
                format!("it and `{twin}` would both be spelt `{function}`; rename one")
            }));
        }
        let mut entries = tool.as_object().into_iter().flatten();
        let stray = entries
            .find(|(key, it)| it.get("properties").is_some() && plain(key) != "outputschema");
        let schema = match (schema, stray) {
            (Some(Value::String(text)), _) => {
                serde_json::from_str(text).map_err(|_| refused("its schema is not JSON"))?
            }
            (Some(schema), _) => schema.clone(),
            (None, Some((key, _))) => {
                return Err(refused(&format!("rename `{key}` to `input_schema`")));
            }
            (None, None) => json!({ "type": "object", "properties": {} }),
        };
        let description = match field(tool, &["description"]) {
            None => "",
            Some(text) => text.as_str().ok_or_else(|| refused("its `description` is not text"))?,
        };
        let (name, description) = (name.to_owned(), description.to_owned());
        self.tools.push(ToolDefinition { name, description, schema });
        Ok(())
    }
}

/// The field with one of these names, unless it is null. SDKs write `inputSchema` or `input_schema`.
fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let mut entries = object.as_object()?.iter().filter(|(_, value)| !value.is_null());
    entries.find(|(key, _)| names.contains(&plain(key).as_str())).map(|(_, value)| value)
}

fn plain(key: &str) -> String {
    key.replace('_', "").to_ascii_lowercase()
}
