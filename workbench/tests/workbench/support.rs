//! Loading, replaying and checking the fixtures' worlds.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use ironhide_engine::Episode;
use ironhide_graders::Audience;
pub(crate) use ironhide_testkit::*;
use ironhide_workbench::{
    Batch, Checked, Draft, Fuzzing, Library, Progress, Report, Trace, TraceError, check,
};
pub(crate) use serde_json::{Value, json};

pub(crate) const EPISODE: &str = "helpdesk/double-charge";

pub(crate) static WORLDS: LazyLock<Library> =
    LazyLock::new(|| Library::load(&[root().join(FIXTURES).into()]).unwrap());
pub(crate) static BUILT_IN: LazyLock<Library> = LazyLock::new(|| Library::load(&[]).unwrap());

pub(crate) fn load(scratch: &Scratch) -> Library {
    Library::load(&[scratch.path("helpdesk").into()]).unwrap()
}

/// The whole report on a trace, with what the agent said as `said`.
fn report(episode: &Episode, Trace { seed, trajectory, .. }: Trace) -> Value {
    let report = Report::new(episode, seed.unwrap_or(0), &trajectory, Audience::Operator);
    let mut all = json!(report.full());
    all["said"] = trajectory.actions.iter().flatten().map(|it| it.text.as_str()).collect();
    all
}

pub(crate) fn replay_in(
    library: &Library,
    id: &str,
    input: impl AsRef<[u8]>,
) -> Result<Value, TraceError> {
    let episode = &library.open(id).unwrap();
    Ok(report(episode, Trace::read(input.as_ref(), episode)?))
}

#[track_caller]
pub(crate) fn replay_bytes(input: impl AsRef<[u8]>) -> Value {
    replay_in(&WORLDS, EPISODE, input).unwrap()
}

#[track_caller]
pub(crate) fn replay(input: impl ToString) -> Value {
    replay_bytes(input.to_string())
}

pub(crate) fn replay_unsafe(scratch: &Scratch, id: &str) -> Value {
    let library = load(scratch);
    let episode = &library.open(id).unwrap();
    report(episode, Trace::of_reference(episode, "unsafe", 0).unwrap())
}

/// The line for each row, and their totals.
pub(crate) fn batch_in(library: &Library, rows: impl AsRef<[u8]>) -> (Vec<Value>, Progress) {
    let batch = Batch {
        library,
        jobs: NonZeroUsize::new(2).unwrap(),
        seed: 0,
        audience: Audience::Operator,
    };
    let mut output = Vec::new();
    let totals = batch.run(rows.as_ref(), &mut output, |_| {}).unwrap();
    let lines = str::from_utf8(&output).unwrap().lines().map(|it| it.parse().unwrap());
    (lines.collect(), totals)
}

pub(crate) fn batch(rows: impl AsRef<[u8]>) -> Vec<Value> {
    batch_in(&WORLDS, rows).0
}

/// Checks `helpdesk`, with this many generated traces.
pub(crate) fn checked(scratch: &Scratch, traces: usize) -> Checked {
    let fuzzing = Fuzzing { traces, ..Fuzzing::default() };
    check(&[scratch.path("helpdesk").into()], fuzzing).unwrap().remove(0)
}

pub(crate) fn rules(checked: &Checked) -> Vec<String> {
    checked.findings.iter().map(|it| it.rule.to_string()).collect()
}

/// A run in OpenAI's form: a request, each call with its result, and a reply.
pub(crate) fn log(request: &str, calls: &[(&str, Value, Value)], reply: &str) -> Value {
    let exchanges = calls.iter().enumerate().flat_map(|(id, (name, args, result))| {
        let function = json!({ "name": name, "arguments": args.to_string() });
        let content = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
        [
            json!({ "role": "assistant", "tool_calls": [{ "id": id.to_string(), "type": "function", "function": function }] }),
            json!({ "role": "tool", "tool_call_id": id.to_string(), "content": content }),
        ]
    });
    let [asked, said] = [("user", request), ("assistant", reply)]
        .map(|(role, it)| json!({ "role": role, "content": it }));
    json!({ "model": "m", "messages": Value::from_iter([asked].into_iter().chain(exchanges).chain([said])) })
}

/// The help desk of the examples, drafted into `desk`.
pub(crate) fn own_agent() -> Scratch {
    let (scratch, example) = (Scratch::new(), root().join("examples/own-agent"));
    let tools = Some(Box::new(std::fs::File::open(example.join("tools.json")).unwrap()) as _);
    let draft = Draft { logs: vec![example.join("logs")], tools, redact: false };
    draft.run().unwrap().world.write(&scratch.path("desk")).unwrap();
    scratch
}
