//! Reads a list of tools as MCP, OpenAI, Anthropic, Bedrock, Gemini or the Vercel AI SDK writes it.

use std::collections::BTreeMap;
use std::io::{self, Read};

use ironhide_engine::Tool;
use ironhide_engine::limits::TRACE_BYTES;
use serde_json::{Value, json};

use crate::io::text;

#[derive(Default)]
pub(in crate::authoring) struct ToolList {
    pub tools: Vec<ToolDefinition>,
    pub notes: Vec<String>,
    /// Each tool's name, by that of its function.
    by_function: BTreeMap<String, String>,
}

pub(in crate::authoring) struct ToolDefinition {
    pub name: String,
    pub description: String,
    pub schema: Value,
    /// Whether its MCP server says that it changes nothing.
    pub read_only: Option<bool>,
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

const DECLARATIONS: &str = "functiondeclarations";
const SCHEMAS: [&str; 3] = ["inputschema", "parameters", "parametersjsonschema"];
const RESULT_SCHEMAS: [&str; 3] = ["outputschema", "response", "responsejsonschema"];

impl ToolList {
    pub(in crate::authoring) fn read(input: impl Read) -> Result<Self, ToolListError> {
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
        // A request to Gemini has a `toolConfig` too, but its tools are not in there.
        let holders = [Some(result), field(result, &["toolconfig"]), field(result, &["config"])];
        let held = holders.into_iter().find_map(|it| field(it?, &["tools", "functions"]));
        let mut list = match held.unwrap_or(result) {
            Value::Array(entries) => Self::of(entries)?,
            // The Vercel AI SDK keeps each tool under its name.
            Value::Object(named) if !named.is_empty() && named.values().all(is_nameless_tool) => {
                let mut list = Self::default();
                for (number, (name, tool)) in (1..).zip(named) {
                    list.add(number, tool, Some(name))?;
                }
                list
            }
            one if field(one, &["name", "function", "toolspec", DECLARATIONS]).is_some() => {
                Self::of(std::slice::from_ref(one))?
            }
            _ => Self::default(),
        };
        if list.tools.is_empty() {
            let wanted = "give an MCP `tools/list` result, or OpenAI or Anthropic tool definitions";
            return Err(Unusable(format!("it holds no tool with a name and a schema; {wanted}")));
        }
        if field(result, &["nextcursor"]).is_some() {
            list.notes.push("the list has a `nextCursor`, so its server has more tools".to_owned());
        }
        Ok(list)
    }

    /// The tools of these definitions, which may be none.
    pub(in crate::authoring) fn of(entries: &[Value]) -> Result<Self, ToolListError> {
        let mut list = Self::default();
        let mut number = 0;
        for entry in entries {
            let declared = field(entry, &[DECLARATIONS]).and_then(Value::as_array);
            let keys = entry.as_object().into_iter().flatten().filter(|(_, it)| it.is_object());
            let hosted = Vec::from_iter(keys.map(|(key, _)| key).filter(|it| is_hosted(it)));
            list.notes.extend(
                hosted.iter().map(|it| format!("`{it}` is left out: it has no schema to keep")),
            );
            let tools = match declared {
                Some(declared) => declared.as_slice(),
                None if !hosted.is_empty() || field(entry, &["cachepoint"]).is_some() => &[],
                None => std::slice::from_ref(entry),
            };
            for tool in tools {
                number += 1;
                list.add(number, tool, None)?;
            }
        }
        Ok(list)
    }

    fn add(
        &mut self,
        number: usize,
        entry: &Value,
        key: Option<&str>,
    ) -> Result<(), ToolListError> {
        let tool = field(entry, &["function", "toolspec"]).unwrap_or(entry);
        let schema = field(tool, &SCHEMAS).map(unwrapped);
        let name = key.or_else(|| field(tool, &["name"])?.as_str());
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
        let stray = entries.find(|(key, it)| {
            it.get("properties").is_some() && !RESULT_SCHEMAS.contains(&plain(key).as_str())
        });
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
        // Saved as it is, a Zod object holds its own workings, which would read as no arguments.
        if ["_def", "_zod", "def", "~standard"].iter().any(|it| schema.get(it).is_some()) {
            return Err(refused(
                "its schema is a Zod object; save what `z.toJSONSchema` makes of it",
            ));
        }
        let description = match field(tool, &["description"]) {
            None => "",
            Some(text) => text.as_str().ok_or_else(|| refused("its `description` is not text"))?,
        };
        let (name, description) = (name.to_owned(), description.to_owned());
        let read_only =
            field(tool, &["annotations"]).and_then(|it| field(it, &["readonlyhint"])?.as_bool());
        self.tools.push(ToolDefinition { name, description, schema, read_only });
        Ok(())
    }
}

/// Bedrock puts a schema under `json`, and the Vercel AI SDK under `jsonSchema`.
fn unwrapped(schema: &Value) -> &Value {
    let is_schema = ["type", "properties"].iter().any(|it| schema.get(it).is_some());
    field(schema, &["json", "jsonschema"]).filter(|_| !is_schema).unwrap_or(schema)
}

fn is_nameless_tool(tool: &Value) -> bool {
    // One that a provider runs has an `id` and no schema.
    field(tool, &["id"]).is_some() && field(tool, &["type"]).is_some()
        || field(tool, &["name"]).is_none() && field(tool, &SCHEMAS).is_some()
}

/// Whether a key stands for a tool that Gemini or Bedrock runs itself.
fn is_hosted(key: &str) -> bool {
    let hosted = "googlesearch googlesearchretrieval googlemaps enterprisewebsearch retrieval \
        filesearch urlcontext codeexecution computeruse systemtool";
    hosted.split(' ').any(|it| it == plain(key))
}

/// The field with one of these names, unless it is null. SDKs write `inputSchema` or `input_schema`.
fn field<'a>(object: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let mut entries = object.as_object()?.iter().filter(|(_, value)| !value.is_null());
    entries.find(|(key, _)| names.contains(&plain(key).as_str())).map(|(_, value)| value)
}

fn plain(key: &str) -> String {
    key.replace('_', "").to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_from_a_log_keep_their_hints_and_may_be_none() {
        let entries = [
            json!({ "name": "a", "annotations": { "readOnlyHint": true } }),
            json!({ "name": "b", "annotations": { "read_only_hint": false } }),
            json!({ "name": "c", "annotations": { "readOnlyHint": "yes" } }),
        ];
        let hints =
            Vec::from_iter(ToolList::of(&entries).unwrap().tools.iter().map(|it| it.read_only));
        assert_eq!(hints, [Some(true), Some(false), None]);
        assert!(ToolList::of(&[]).unwrap().tools.is_empty());
    }
}
