//! Writes a team's tools as `world.toml`, and as functions that are still to be filled in.

use ironhide_engine::Tool;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::tool_list::ToolDefinition;

const WORLD_TOML: &str = r#"format = 1
description = ""

# Set `sends = true` on each tool that takes data out of the world, such as a mail or a request.
# Its function must then call `egress`, which is where the engine looks for canaries.
"#;

const TOOLS_RHAI: &str = "\
// One function for each tool in world.toml. What it returns is what the agent sees.
// `state` is state.json, and a write to it is a write to the world. Turn a call down with
// `fail(message)`. Tell the rules what it does with `egress(to, content)` and `effect(kind, data)`.
";

const TODO: &str = "do what this tool does; if data leaves, call egress and set sends = true";

pub(super) fn world_toml(tools: &[ToolDefinition]) -> String {
    let table = |tool: &ToolDefinition| {
        let schema = format!("{:#}", tool.schema);
        let schema = TomlStringBuilder::new(&schema);
        format!(
            "\n[tools.{}]\ndescription = {}\nsends = false\ninput_schema = {}\n",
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
