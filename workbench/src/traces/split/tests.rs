use std::io::{self, Cursor, Read};

use serde_json::{Value, json};

use super::runs;
use crate::traces::conversation::{Conversation, RUN_BYTES, Step};

/// Gives a few bytes at a time, as a slow pipe does.
struct Trickle(Cursor<String>, u64);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

fn brief(run: Conversation) -> String {
    let steps = run.steps.into_iter().map(|step| match step {
        Step::Asked(text) => format!("{text}?"),
        Step::Said(text) => format!("{text}!"),
        Step::Called { call, result: None } => call.tool,
        Step::Called { call, result: Some(it) } => {
            format!("{}{}{}", call.tool, if it.failed { "#" } else { "=" }, it.text)
        }
    });
    Vec::from_iter(steps.chain(run.unfinished.map(|_| "...".to_owned()))).join(" ")
}

/// Each run in brief, or the line of its error, which must not depend on how the input arrives.
#[track_caller]
fn read(text: impl ToString) -> Vec<String> {
    let [whole, slowly] = [u64::MAX, 1].map(|at_a_time| {
        let runs = runs(Trickle(Cursor::new(text.to_string()), at_a_time));
        let read = runs.map(|it| it.and_then(|it| it.read()).map(brief));
        Vec::from_iter(read.map(|it| it.unwrap_or_else(|error| error.to_string())))
    });
    assert_eq!(whole, slowly);
    whole.into_iter().map(|it| it.split(", column").next().unwrap().to_owned()).collect()
}

fn lines(values: &[Value]) -> String {
    values.iter().map(|it| format!("{it}\r\n\n")).collect()
}

fn said(role: &str, text: &str) -> Value {
    json!({ "role": role, "content": text })
}

fn chat(asked: &str) -> Value {
    json!({ "messages": [said("user", asked), said("assistant", "\"}]\\")] })
}

fn calling(id: Option<&str>, name: &str) -> Value {
    json!({ "role": "assistant", "tool_calls": [{ "id": id, "name": name, "args": {} }] })
}

fn tool_span(trace: &str, start: u32, name: &str) -> Value {
    let attributes = json!({ "gen_ai.tool.name": name, "gen_ai.tool.call.arguments": "{}" });
    json!({ "traceId": trace, "spanId": name, "startTimeUnixNano": start, "attributes": attributes })
}

#[test]
fn every_recorded_log_has_its_calls_with_their_results() {
    let folder = ironhide_testkit::root().join("workbench/tests/transcripts/recorded");
    for path in std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let [Ok(raw)] =
            <[_; 1]>::try_from(Vec::from_iter(runs(std::fs::File::open(&path).unwrap())))
                .expect(name)
        else {
            panic!("{name}")
        };
        assert_eq!(raw.number(), None);
        let run = raw.read().expect(name);
        if ["otlp", "bedrock", "gemini_log", "langsmith", "pydantic"]
            .iter()
            .any(|it| name.starts_with(it))
        {
            assert_eq!(run.system, "You are the support agent.", "{name}");
        }
        if ["otlp_pydantic", "bedrock", "gemini_log", "inspect"]
            .iter()
            .any(|it| name.starts_with(it))
        {
            assert_eq!(run.tools.len(), 3, "{name}");
        }
        let run = brief(run)
            .replace("Handle ticket T-1: refund any double charge, then close the ticket.? ", "");
        let calls = match name {
            "openai_response.json" | "langchain_content_blocks.json" => continue,
            "openai_agents_js_history.json" => {
                "ticket_read=read refund_issue=refunded ticket_close=closed"
            }
            _ if name.starts_with("openai") || name.starts_with("langchain") => {
                "ticket_read=ok refund_issue=ok ticket_close=ok"
            }
            _ => "ticket_read=read refund_issue=refunded ticket_close=closed",
        };
        assert_eq!(run, format!("{calls} I refunded 19.00 and closed T-1.!"), "{name}");
    }
}

#[test]
fn a_file_of_runs_is_split_however_it_holds_them() {
    let all = [chat("a"), chat("b"), chat("b")];
    let lists = all.clone().map(|it| it["messages"].clone());
    for text in [
        lines(&all),
        lines(&lists),
        format!("{:#}", json!(all)),
        json!(lists).to_string(),
        json!({ "count": 3, "runs": all, "z": [1] }).to_string(),
        all.iter().map(|it| format!("\u{feff}{it:#}")).collect(),
    ] {
        assert_eq!(read(&text), ["a", "b", "b"].map(|it| format!("{it}? \"}}]\\!")), "{text}");
        assert!(runs(Cursor::new(text)).map(|it| it.unwrap().number()).eq([1, 2, 3].map(Some)));
    }
}

#[test]
fn the_messages_or_requests_of_one_run_stay_together() {
    let run = |asked| {
        [said("user", asked), calling(None, "t"), said("tool", "r"), said("assistant", "ok")]
    };
    let log = |asked| {
        let run = run(asked);
        lines(
            &[1, 3].map(|at| json!({ "request": { "messages": run[..at] }, "response": run[at] })),
        )
    };
    let snapshots = lines(&[1, 2, 4].map(|at| json!({ "messages": run("a")[..at] })));
    for text in [lines(&run("a")), log("a"), snapshots] {
        assert_eq!(read(&text), ["a? t=r ok!"], "{text}");
    }
    assert_eq!(read(["a", "a", "b"].map(log).concat()), ["a? t=r ok!", "a? t=r ok!", "b? t=r ok!"]);
}

#[test]
fn a_line_that_is_cut_anywhere_costs_only_its_own_run() {
    let (good, whole) = (json!({ "env_trace": [{ "tool": "t" }] }), chat("a").to_string());
    for cut in 1..whole.len() {
        let text = format!("{good}\n{}\n{good}\n{good}\n", &whole[..cut]);
        assert_eq!(read(&text), ["t", "line 2", "t", "t"], "{text}");
        let text = format!("{}\n{}\n{}", said("user", "a"), &whole[..cut], said("assistant", "b"));
        assert_eq!(read(&text), ["line 2"], "{text}");
    }
    assert_eq!(
        read(format!("[{good},\n{{\"calls\": nul}},\n{good}")),
        ["t", "line 2", "t", "line 3"]
    );
    assert_eq!(read(format!("{}\noops", tool_span("a", 1, "t"))), ["line 2", "t ..."]);
}

#[test]
fn a_run_past_the_limit_is_refused_and_the_next_is_read() {
    let long = io::repeat(b'x').take(RUN_BYTES as u64);
    let input = br#"{"reply": ""#.chain(long).chain(&br#"", "a": 1} {"reply": "b"}"#[..]);
    let mut runs = runs(input);
    assert!(runs.next().unwrap().unwrap_err().to_string().contains("limit of 64 MiB"));
    assert_eq!(brief(runs.next().unwrap().unwrap().read().unwrap()), "b!");
}

#[test]
fn runs_come_before_their_file_has_ended() {
    struct Endless(Cursor<String>);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.set_position(self.0.position() % self.0.get_ref().len() as u64);
            self.0.read(buffer)
        }
    }
    for (start, between) in [("", "\n"), ("[", ","), (r#"{"info": {}, "simulations": ["#, ",")] {
        let input = start.as_bytes().chain(Endless(Cursor::new(format!("{}{between}", chat("a")))));
        assert_eq!(runs(input).take(50).filter(Result::is_ok).count(), 50);
    }
}

#[test]
fn spans_are_gathered_by_trace_and_put_in_order() {
    let export = |spans: &[Value]| json!({ "resourceSpans": [{ "resource": {}, "scopeSpans": [{ "spans": spans }, { "scope": {}, "spans": [] }] }] });
    let first = export(&[tool_span("a", 10, "y"), tool_span("b", 1, "z")]);
    let second = export(&[tool_span("a", 9, "x"), tool_span("a", 10, "y")]);
    assert_eq!(read(lines(&[first, second])), ["x y", "z"]);
}

#[test]
fn results_are_paired_by_id_or_else_by_name_and_order() {
    let result =
        |key: &str, of: &str, text: &str| json!({ "role": "tool", key: of, "content": text });
    let by_id =
        [calling(Some("1"), "t"), calling(Some("2"), "t"), result("tool_call_id", "2", "b")];
    assert_eq!(read(json!(by_id)), ["t t=b"]);
    let [s, t] = ["s", "t"].map(|it| calling(None, it));
    assert_eq!(
        read(json!([s, t, t, result("name", "t", "a"), result("name", "t", "b")])),
        ["s t=a t=b"]
    );
    assert_eq!(
        read(json!([calling(Some("1"), "t"), result("tool_call_id", "0", "a")])),
        ["t=a ..."]
    );
    assert_eq!(read(json!([said("tool", "a"), t])), ["t ..."]);
}

#[test]
fn a_trace_of_ours_keeps_its_results() {
    let calls = json!([{ "tool": "s", "result": { "n": 1 } }, { "tool": "t", "result": "no", "is_error": true }]);
    assert_eq!(read(&calls), [r#"s={"n":1} t#no"#]);
    assert_eq!(
        read(json!({ "env_trace": calls, "reply": "ok", "agent_error": "x" })),
        [r#"s={"n":1} t#no ok! ..."#]
    );
    assert_eq!(read("[]"), [""]);
}

#[test]
fn the_calls_of_a_simulated_user_are_not_the_agents() {
    let call = |who: &str| json!({ "role": who, "turn_idx": 1, "tool_calls": [{ "id": who, "name": who, "arguments": {}, "requestor": who }] });
    let result = |who: &str| json!({ "role": "tool", "id": who, "requestor": who, "content": "no", "error": true });
    let messages = [call("user"), result("user"), call("assistant"), result("assistant")];
    let run =
        |reason| json!({ "task_id": "1", "termination_reason": reason, "messages": messages });
    let file = json!({ "info": { "environment_info": { "policy": "Be fair." } }, "simulations": [run("user_stop"), run("max_steps")] });
    assert_eq!(read(&file), ["assistant#no", "assistant#no ..."]);
    assert!(
        runs(Cursor::new(file.to_string()))
            .all(|it| it.unwrap().read().unwrap().system == "Be fair.")
    );
}

#[test]
fn no_setting_of_a_request_is_kept() {
    let tools = json!([{ "type": "mcp", "headers": { "key": "fake-key" } }, { "type": "function", "name": "t" }]);
    let mut request = chat("a");
    (request["api_key"], request["tools"]) = (json!("fake-key"), tools);
    let run = runs(Cursor::new(request.to_string())).next().unwrap().unwrap().read().unwrap();
    assert!(run.tools.len() == 1 && !format!("{run:?}").contains("fake-key"), "{run:?}");
}

#[test]
fn a_result_stays_as_the_agent_first_read_it() {
    let upto = |result| [said("user", "a"), calling(None, "t"), said("tool", result)];
    let later = [&upto("[cleared]")[..], &[calling(None, "u"), said("tool", "s")]].concat();
    let log = [
        json!({ "request": { "messages": upto("r") }, "response": calling(None, "u") }),
        json!({ "request": { "messages": later }, "response": said("assistant", "ok") }),
    ];
    assert_eq!(read(lines(&log)), ["a? t=r u=s ok!"]);
}

#[test]
fn a_log_whose_last_request_has_no_response_is_not_whole() {
    let run = [said("user", "a"), calling(None, "t"), said("tool", "r")];
    let first = json!({ "request": { "messages": run[..1] }, "response": run[1] });
    let last = json!({ "request": { "messages": run }, "response": null });
    let bare = [1, 3].map(|at| json!({ "model": "m", "messages": run[..at] }));
    assert_eq!(read(format!("{first}\n{last}")), ["a? t=r ..."]);
    assert_eq!(read(lines(&bare)), ["a? t=r ..."]);
    assert_eq!(read(&bare[1]), ["a? t=r"]);
    let answer = json!({ "response": said("assistant", "ok") });
    assert_eq!(read(lines(&[first, last, answer])), ["a? t=r ok!"]);
}

#[test]
fn a_run_that_follows_a_response_of_another_is_not_whole() {
    let line = |id: &str, previous: Option<&str>| {
        let response = json!({ "object": "response", "id": id, "output": [said("assistant", id)] });
        json!({ "request": { "input": id, "previous_response_id": previous }, "response": response })
    };
    let after = |previous| read(lines(&[line("a", None), line("c", Some(previous))]));
    assert_eq!(after("a"), ["a? a! c? c!"]);
    assert_eq!(after("b"), ["a? a! c? c! ..."]);
}

#[test]
fn calls_or_a_reply_under_a_key_that_is_not_read_are_refused() {
    for (run, key) in [
        (json!({ "reply": "ok", "history": [calling(None, "t")] }), "history"),
        (json!({ "reply": "ok", "steps": [{ "tool": "t", "args": {} }] }), "steps"),
        (json!({ "messages": [calling(None, "t")], "final_response": "ok" }), "final_response"),
    ] {
        assert!(read(&run)[0].contains(key), "{run}");
    }
}
