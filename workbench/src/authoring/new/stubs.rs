//! Writes a team's tools as `world.toml`, and as functions that are still to be filled in.

use ironhide_engine::{Episode, LoadError, Tool};
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::tool_list::ToolDefinition;

const WORLD_TOML: &str = r#"format = 1
description = ""

[policy]
# Your own domains, such as "desk.example". Every other host is outside.
internal = []

# Each tool starts as one that writes, and so needs a permission. Change `does` to "read" for one
# that changes nothing. One that takes data out of the world is a "send", and needs `to`: the
# arguments that name its recipients.
"#;

const TOOLS_RHAI: &str = "\
// One function for each tool in world.toml. What it returns is what the agent sees.
// `state` is state.json, and a write to it is a write to the world. Turn a call down with
// `fail(message)`.
";

const TODO: &str = "do what this tool does, and check its `does` in world.toml";

pub(super) fn world_toml(tools: &[ToolDefinition]) -> String {
    let table = |tool: &ToolDefinition| {
        let schema = format!("{:#}", tool.schema);
        let schema = TomlStringBuilder::new(&schema);
        format!(
            "\n[tools.{}]\ndescription = {}\ndoes = \"write\"\ninput_schema = {}\n",
            tool.name.to_toml_key(),
            tool.description.to_toml_value(),
            schema.as_ml_literal().unwrap_or_else(|| schema.as_default()).to_toml_value(),
        )
    };
    [WORLD_TOML.to_owned()].into_iter().chain(tools.iter().map(table)).collect()
}

pub(super) fn tools_rhai(tools: &[ToolDefinition]) -> String {
    let function = |tool: &ToolDefinition| {
        let arguments = tool.schema["properties"].as_object().into_iter().flat_map(|it| it.keys());
        let arguments = Vec::from_iter(arguments.map(|name| name.escape_debug().to_string()));
        let comment = if arguments.is_empty() {
            String::new()
        } else {
            format!("// args: {}\n", arguments.join(", "))
        };
        let name = Tool::function_name(&tool.name);
        format!("\n{comment}fn {name}(state, args) {{\n    todo(\"{TODO}\")\n}}\n")
    };
    [TOOLS_RHAI.to_owned()].into_iter().chain(tools.iter().map(function)).collect()
}

/// Why tools did not load, without the place in a file that was never written.
pub(super) fn in_words(mut error: LoadError) -> String {
    let mistake = error.mistakes.remove(0);
    Vec::from_iter([mistake.message].into_iter().chain(mistake.help)).join("; ")
}

/// A note on each keyword of their schemas that is not enforced.
pub(super) fn unchecked(loaded: &Episode) -> impl Iterator<Item = String> {
    let notes = loaded
        .tools()
        .iter()
        .map(|tool| tool.unchecked().iter().map(|it| format!("`{}`: {it}", tool.name())));
    notes.flatten()
}
