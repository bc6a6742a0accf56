//! LangSmith runs: a tree with `child_runs`, or a flat list of runs that name their parents.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

use super::super::ending::CUT_OFF;
use super::super::error::{Result, TranscriptError};
use super::super::fields::{Fields, is_empty};
use super::span::{Kind, Span, Time};

pub(super) fn is_run(it: Fields<'_>) -> bool {
    it.has("run_type")
        && it.has_any(&["inputs", "outputs", "child_runs", "trace_id", "parent_run_id"])
        && !it.has_any(&["messages", "env_trace", "tool", "args"])
}

pub(super) fn read<'a>(runs: &[Fields<'a>], spans: &mut Vec<Span<'a>>) -> Result<()> {
    let mut named = Vec::new();
    runs.iter().for_each(|run| add(*run, "", spans, &mut named));
    let present = HashSet::<_>::from_iter(spans.iter().map(|it| it.id));
    if !named.iter().all(|id| present.contains(id)) {
        return Err(TranscriptError::new(
            "it names child runs that are not in the file; export every run of the trace, or use \
            `load_child_runs=True`",
        ));
    }
    let roots = runs.iter().filter(|it| !it.has_any(&["parent_run_id", "trace_id"]));
    if roots.filter(|it| it.has("id")).count() > 1 {
        return Err(TranscriptError::new("it has runs of several traces; export their `trace_id`"));
    }
    Ok(())
}

fn add<'a>(run: Fields<'a>, parent: &'a str, spans: &mut Vec<Span<'a>>, named: &mut Vec<&'a str>) {
    let id = run.text("id").unwrap_or_default();
    let extra = run.inner("extra");
    let tools = extra.and_then(|it| it.inner("invocation_params")?.get("tools"));
    let content = |key| run.get(key).filter(|it| !is_empty(it)).map(Cow::Borrowed);
    let kind = match run.word("run_type").as_ref() {
        "llm" => Kind::Model,
        "tool" => Kind::Tool,
        _ => Kind::Other,
    };
    let has_failed = run.is_set("error") || run.word("status") == "error";
    spans.push(Span {
        kind,
        trace: run.text("trace_id").unwrap_or_default(),
        id,
        parent: run.text("parent_run_id").unwrap_or(parent),
        name: run.text("name").unwrap_or_default().to_owned(),
        call_id: extra.and_then(|it| it.text("tool_call_id")).map(str::to_owned),
        start: Time::of(run.get("start_time")),
        end: Time::of(run.get("end_time")),
        settings: Value::from_iter(tools.map(|it| ("tools", it.clone()))),
        input: if kind == Kind::Tool {
            run.get("inputs").map(Cow::Borrowed)
        } else {
            content("inputs")
        },
        output: content("outputs"),
        error: has_failed.then(|| run.text("error").unwrap_or_default().to_owned()),
        unfinished: (run.word("status") == "pending").then_some(CUT_OFF),
    });
    named.extend(run.list("child_run_ids").unwrap_or_default().iter().filter_map(Value::as_str));
    run.objects("child_runs").for_each(|child| add(child, id, spans, named));
}
