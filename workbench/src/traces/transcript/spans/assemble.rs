//! Puts the spans of one trace together as a conversation.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::super::ending::{FAILED, NO_START};
use super::super::error::{Result, TranscriptError};
use super::super::event::Event;
use super::super::fields::Fields;
use super::super::log::Transcript;
use super::content::{add_input, add_output, call_of, is_messages};
use super::span::{Kind, Span};
use super::timeline::{Messages, Timeline};

#[derive(Default)]
struct Assembly {
    /// All but the events.
    whole: Transcript,
    timeline: Timeline,
}

pub(super) fn assemble(mut spans: Vec<Span<'_>>) -> Result<Transcript> {
    if spans.iter().all(|it| it.input.is_none() && it.output.is_none()) {
        return Err(TranscriptError::new(
            "no span of this trace has messages or arguments; have the tracer capture content",
        ));
    }
    spans.sort_by_key(|it| (it.start, it.end));
    // An exporter that tries again sends a span twice.
    spans.dedup_by(|a, b| {
        !a.id.is_empty() && (a.id, &a.input, &a.output) == (b.id, &b.input, &b.output)
    });
    let by_id = spans.iter().filter(|it| !it.id.is_empty()).map(|it| (it.id, it));
    let by_id = HashMap::<_, _>::from_iter(by_id);
    let parents =
        HashSet::<_>::from_iter(spans.iter().map(|it| it.parent).filter(|it| !it.is_empty()));
    let wrappers = wrappers(&spans, &by_id);
    let models = || spans.iter().filter(|it| it.kind == Kind::Model);
    let others = || spans.iter().filter(|it| it.kind == Kind::Other);
    let has_a_model = models().next().is_some();
    let is_outermost = |it: &&Span<'_>| !by_id.contains_key(it.parent);
    let has_content = |it: &&Span<'_>| it.input.is_some() || it.output.is_some();
    // The agent's own span, which may be inside that of a web request.
    let is_agent = |it: &&Span<'_>| {
        parents.contains(it.id) || is_outermost(it) && (it.id.is_empty() || !has_a_model)
    };
    let agent = others().filter(has_content).find(is_agent);

    let mut assembly = Assembly::default();
    if let Some(agent) = agent.filter(|_| models().all(|it| it.input.is_none())) {
        assembly.add(agent, &agent.input, add_input, Messages::History)?;
    }
    let mut passed_over = Vec::new();
    for (index, span) in spans.iter().enumerate() {
        let kind = if span.kind == Kind::Model { Kind::Model } else { Kind::Tool };
        let parent = by_id.get(span.parent).filter(|it| it.kind == kind);
        // Two tracers may each record one call, the second within the first.
        let is_repeat = parent.is_some_and(|it| {
            span.kind == Kind::Model || it.name == span.name && it.input == span.input
        });
        assembly.whole.mark(span.unfinished);
        if span.kind == Kind::Model {
            assembly.add(span, &span.input, add_input, Messages::History)?;
            let what = if is_repeat { Messages::History } else { Messages::New };
            assembly.add(span, &span.output, add_output, what)?;
        } else if !is_repeat && assembly.is_a_tools(span, &wrappers) {
            assembly.timeline.add_run(call_of(span).map_err(|it| at(span, it))?);
        } else if !is_repeat {
            passed_over.push(index);
        }
    }
    // Code may call a tool before any span has named it.
    passed_over.retain(|it| assembly.is_a_tools(&spans[*it], &wrappers));
    if !passed_over.is_empty() {
        for index in passed_over {
            spans[index].kind = Kind::Tool;
        }
        return assemble(spans);
    }
    // The first span may be a guard's, an earlier turn's, or a trace that was given no output.
    let is_answered = agent.is_some_and(|it| it.id.is_empty() && it.output.is_some());
    let last = others().filter(is_outermost).rfind(|it| wrappers.contains(it.id));
    let last = last.filter(|it| !is_answered && agent.is_none_or(|agent| agent.id != it.id));
    for span in agent.into_iter().chain(last) {
        assembly.add(span, &span.output, add_output, Messages::History)?;
    }
    for span in others() {
        if !has_a_model && span.output.as_deref().is_some_and(is_messages) {
            assembly.add(span, &span.output, add_output, Messages::History)?;
        } else {
            // Code of any kind may pass messages around, and need not be understood.
            let _ = assembly.add(span, &span.output, add_output, Messages::Aside);
        }
    }

    let Assembly { mut whole, timeline } = assembly;
    let lacks_arguments = timeline.lacks_arguments();
    whole.extend(timeline.events);
    let has = |is: fn(&Event) -> bool| whole.events.iter().any(is);
    let (has_a_call, has_a_question) =
        (has(|it| matches!(it, Event::Called(_))), has(|it| matches!(it, Event::Asked(_))));
    let outermost = others().filter(is_outermost).chain(agent);
    let has_failed = outermost.chain(models().next_back()).any(|it| it.error.is_some());
    let has_a_mute_model = models().any(|it| it.output.is_none() && it.error.is_none());
    let lacks_a_parent = spans.iter().filter(is_outermost).any(|it| !it.parent.is_empty());
    // Code that was traced with no type may have been a tool.
    let is_untyped = |it: &Span<'_>| {
        !parents.contains(it.id)
            && has_arguments(it)
            && agent.is_none_or(|agent| !std::ptr::eq(agent, it))
    };
    let may_hide_a_tool = !has_a_call && (!has_a_model || others().any(is_untyped));
    let doubts = [
        (has_failed, FAILED),
        (has_a_mute_model, "a model's span does not have its answer"),
        (lacks_arguments, "a tool's span does not have its arguments"),
        (lacks_a_parent && !has_a_question, NO_START),
        (may_hide_a_tool, "none of its spans is marked as a tool's, and one may be"),
    ];
    whole.mark(doubts.into_iter().find(|it| it.0).map(|it| it.1));
    Ok(whole)
}

impl Assembly {
    fn add(
        &mut self,
        span: &Span<'_>,
        content: &Option<std::borrow::Cow<'_, Value>>,
        read: fn(&Value, &mut Transcript) -> Result<()>,
        what: Messages,
    ) -> Result<()> {
        let mut own = Transcript::default();
        span.settings.as_object().into_iter().for_each(|it| own.add_settings(Fields(it)));
        content.iter().try_for_each(|it| read(it, &mut own)).map_err(|it| at(span, it))?;
        if what != Messages::Aside {
            let has_answered = self.timeline.events.iter().any(|it| !matches!(it, Event::Asked(_)));
            self.whole
                .mark(own.unfinished.or((own.is_continued && !has_answered).then_some(NO_START)));
            if self.whole.system.is_empty() {
                self.whole.system = own.system;
            }
            own.tools
                .iter()
                .filter_map(Value::as_object)
                .for_each(|it| self.whole.add_tool(Fields(it)));
        }
        self.timeline.add_messages(own.events, what);
        Ok(())
    }

    /// A span with no type is a tool's if it has the name of one.
    fn is_a_tools(&self, span: &Span<'_>, wrappers: &HashSet<String>) -> bool {
        let is_named = || {
            self.whole.tool_names.contains(&span.name) || self.timeline.has_a_call_of(&span.name)
        };
        span.kind == Kind::Tool || !wrappers.contains(span.id) && has_arguments(span) && is_named()
    }
}

/// The ids of the spans around a model's or a tool's, or around one of their own name. Any other
/// may be a tool's, with the spans of its requests and queries within it.
fn wrappers(spans: &[Span<'_>], by_id: &HashMap<&str, &Span<'_>>) -> HashSet<String> {
    let mut wrappers = HashSet::new();
    for span in spans {
        let mut outer =
            by_id.get(span.parent).filter(|it| span.kind != Kind::Other || it.name == span.name);
        while let Some(parent) = outer.filter(|it| wrappers.insert(it.id.to_owned())) {
            outer = by_id.get(parent.parent);
        }
    }
    wrappers
}

fn has_arguments(span: &Span<'_>) -> bool {
    span.input.as_deref().is_some_and(|it| it.is_object() && it.get("messages").is_none())
}

fn at(span: &Span<'_>, error: TranscriptError) -> TranscriptError {
    error.within(&ironhide_engine::clip(&span.name, 60))
}
