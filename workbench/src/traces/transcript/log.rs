//! A run as it is being read, in any format.

use std::collections::HashSet;

use serde_json::Value;

use super::event::Event;
use super::fields::Fields;
use super::result::text_of;

/// A conversation that has yet to be laid against an episode's script.
#[derive(Debug, Default)]
pub(crate) struct Transcript {
    /// With no `System` or `Unfinished` among them.
    pub(super) events: Vec<Event>,
    /// Where the history begins that the next request may repeat.
    pub(super) history: usize,
    /// How many events there were after the latest request, if that came without its response.
    pub(super) awaited: Option<usize>,
    /// The ids of its responses, which later requests follow.
    pub(super) responses: HashSet<String>,
    pub(super) system: String,
    pub(super) tools: Vec<Value>,
    pub(super) tool_names: HashSet<String>,
    pub(super) unfinished: Option<&'static str>,
    /// Whether a span's request follows a response that the server has kept.
    pub(super) is_continued: bool,
}

impl Transcript {
    pub(super) fn extend(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            match event {
                Event::System(text) => self.add_system(text),
                Event::Unfinished(why) => self.mark(Some(why)),
                event => self.events.push(event),
            }
        }
    }

    /// Whether it ends in a request of a run under way, and nothing answers that.
    pub(super) fn lacks_its_last_answer(&self) -> bool {
        let is_the_agents = |it: &Event| matches!(it, Event::Called(_) | Event::Said(_));
        self.awaited == Some(self.events.len())
            && self.events.iter().any(is_the_agents)
            && !self.events.last().is_some_and(is_the_agents)
    }

    /// The first reason stands.
    pub(super) fn mark(&mut self, unfinished: Option<&'static str>) {
        self.unfinished = self.unfinished.or(unfinished);
    }

    /// Only what comes before the conversation counts: each later request repeats it.
    pub(super) fn add_system(&mut self, text: String) {
        if self.system.is_empty() {
            self.system = text;
        } else if self.events.is_empty() && !text.is_empty() && !self.system.ends_with(&text) {
            self.system.extend(["\n\n", &text]);
        }
    }

    /// Takes the instructions and the tools from a request, and none of its other settings.
    pub(super) fn add_settings(&mut self, request: Fields<'_>) {
        let nested = ["config", "tool_config"].into_iter().filter_map(|key| request.inner(key));
        for settings in [request].into_iter().chain(nested) {
            let system = settings.any(&["system", "instructions", "system_instruction"]);
            let system = system.map(|it| it.get("parts").unwrap_or(it));
            match system {
                Some(Value::String(text)) => self.add_system(text.clone()),
                Some(Value::Array(parts)) => {
                    let texts = parts.iter().filter_map(|it| it.get("text").or(it.get("content")));
                    self.add_system(Vec::from_iter(texts.map(text_of)).join("\n"));
                }
                _ => {}
            }
            settings
                .objects("tools")
                .chain(settings.objects("functions"))
                .for_each(|it| self.add_tool(it));
        }
    }

    /// What has no name is a provider's own tool or an MCP server, which may come with a key.
    pub(super) fn add_tool(&mut self, tool: Fields<'_>) {
        tool.objects("function_declarations").for_each(|it| self.add_tool(it));
        let inner = tool.inner("function").or(tool.inner("tool_spec")).unwrap_or(tool);
        if inner.text("name").is_some_and(|name| self.tool_names.insert(name.to_owned())) {
            self.tools.push(Value::Object(tool.0.clone()));
        }
    }
}
