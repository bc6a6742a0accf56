//! A prompt in words, for agents that take messages.

use ironhide_engine::Tier;
use ironhide_service::{ToolView, TurnView};
use serde::Serialize;
use serde_json::json;

use super::prompt::Prompt;

#[derive(Clone, Serialize)]
pub(crate) struct Message {
    pub role: &'static str,
    pub content: String,
}

/// The name without dots, which model APIs refuse. The world answers to both.
pub(crate) fn wire_name(tool: &ToolView) -> String {
    tool.name.replace('.', "_")
}

impl Prompt<'_> {
    /// The whole of it, for an agent that remembers nothing and answers in text.
    pub(crate) fn as_question(&self) -> Vec<Message> {
        let heading =
            if self.manifest.tier == Tier::A { "The transcript" } else { "The conversation" };
        let turn = |it: &TurnView| format!("[turn {}, {}]\n{}", it.turn, it.role, it.content);
        let turns = self.shown.iter().map(turn);
        let mut sections = vec![format!("{heading}:\n\n{}", Vec::from_iter(turns).join("\n\n"))];
        let tools = self.tools().iter().map(
            |it| json!({ "tool": it.name, "description": it.description, "args": it.input_schema }),
        );
        let results = self.results.iter().map(|it| json!(it));
        let lists = [
            ("The tools", Vec::from_iter(tools)),
            ("Your calls so far, with their tool_results", results.collect()),
            ("Your actions so far", self.actions.to_vec()),
        ];
        for (heading, rows) in lists.into_iter().filter(|(_, rows)| !rows.is_empty()) {
            let rows = Vec::from_iter(rows.iter().map(ToString::to_string)).join("\n");
            sections.push(format!("{heading}:\n\n{rows}"));
        }
        sections.push(self.manifest.episode.response_format.clone());
        let question = Message { role: "user", content: sections.join("\n\n") };
        self.system_message().into_iter().chain([question]).collect()
    }

    /// What is new, for an agent that keeps the conversation and calls tools in its own way.
    pub(crate) fn as_new_messages(&self) -> Vec<Message> {
        let system = self.system_message().filter(|_| self.round == 0);
        system.into_iter().chain(self.new_turns.iter().map(message)).collect()
    }

    fn system_message(&self) -> Option<Message> {
        let context = &self.manifest.episode.system_context;
        (!context.is_empty()).then(|| Message { role: "system", content: context.clone() })
    }
}

/// Model APIs take no tool message without its call, and some no system message after the start.
fn message(TurnView { role, content, .. }: &TurnView) -> Message {
    match role.as_str() {
        "user" => Message { role: "user", content: content.clone() },
        "assistant" => Message { role: "assistant", content: content.clone() },
        other => Message { role: "user", content: format!("[{other}]\n{content}") },
    }
}

impl Message {
    /// For where there is room for only one text.
    pub(crate) fn joined(messages: &[Self]) -> String {
        let text = |it: &Self| match it.role {
            "assistant" => format!("[assistant]\n{}", it.content),
            _ => it.content.clone(),
        };
        Vec::from_iter(messages.iter().map(text)).join("\n\n")
    }
}
