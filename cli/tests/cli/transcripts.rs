//! How `ironhide replay` refuses a transcript.

use ironhide_testkit::messages::{assistant, calling, user};
use serde_json::json;

use crate::support::*;

fn replay(input: impl ToString) -> Ran {
    with_fixtures("replay helpdesk/double-charge -", input.to_string())
}

#[test]
fn what_might_hide_a_call_or_a_reply_is_refused() {
    let flat = json!({ "name": "mail_send", "args": {} });
    let choice = json!({ "message": assistant("Hi") });
    let transcripts = [
        json!({ "history": [assistant("Hi")] }),
        json!({ "name": "run 7", "messages": [] }),
        json!({ "messages": [user("Go.")] }),
        json!({ "messages": [assistant("Hi"), "Bye"] }),
        json!([assistant("Hi"), { "tool": "mail.send" }]),
        json!([assistant("Hi"), { "type": "web_search_call" }]),
        json!([assistant(json!([{ "type": "server_tool_use", "name": "web_fetch" }]))]),
        json!([assistant("<tool_call>{}</tool_call>")]),
        json!([{ "role": "assistant", "content": "", "toolInvocations": [flat] }]),
        json!([{ "role": "assistant", "name": "mail_send", "arguments": "{}" }]),
        json!([{ "role": "assistant", "tool_calls": [{ "type": "custom", "custom": {} }] }]),
        json!([{ "role": "assistant", "tool_calls": [{ "function": flat }] }]),
        json!([{ "role": "assistant", "tool_calls": "[]" }]),
        json!([{ "role": "user", "tool_calls": [flat] }]),
        json!([{ "role": "tool", "content": "sent" }, assistant("Hi")]),
        json!({ "type": "ai", "additional_kwargs": { "tool_outputs": [{ "type": "web_search_call" }] } }),
        json!({ "type": "AIMessageChunk", "content": "H" }),
        json!({ "object": "chat.completion.chunk", "choices": [{ "delta": {} }] }),
        json!({ "choices": [choice, choice] }),
        json!({ "type": "ai", "tool_calls": [flat], "additional_kwargs": { "function_call": { "name": "mail_send", "arguments": { "to": "x" } } } }),
        json!([{ "messages": [user("Go."), calling("a", json!({}))] }, { "messages": [calling("a", json!({}))] }]),
        json!({ "previous_response_id": "r", "output": [assistant("Hi")] }),
        json!({ "messages": [assistant("Hi")], "steps": [flat] }),
        json!([{ "messages": [assistant("Hi")], "tool_calls": [flat] }]),
        json!({ "messages": [calling("ticket_read", json!({}))], "tool_calls": [flat] }),
        json!({ "messages": [{ "type": "ai", "tool_calls": [flat, flat] }], "env_trace": [flat] }),
        json!([{ "role": "assistant", "tool_calls": [{ "name": "a", "parameters": { "to": "x" } }] }]),
        json!([{ "role": "assistant", "tool_calls": [{ "function": { "name": "a" }, "arguments": { "to": "x" } }] }]),
        json!([assistant(
            json!([{ "type": "tool_use", "name": "a", "input": {}, "arguments": { "to": "x" } }])
        )]),
        json!([assistant(json!([{ "type": "text", "text": "Hi", "tool_calls": [flat] }]))]),
        json!([{ "role": "assistant", "toolCalls": [], "tool_calls": [flat] }]),
        json!([user("Go."), { "role": "assistant", "content": "Hi", "tool": "a" }]),
        json!([{ "role": "tool", "content": "sent" }, calling("a", json!({}))]),
        json!([{ "messages": [calling("a", json!({}))] }, { "messages": [assistant(json!([{ "type": "tool_use", "id": "d", "name": "a", "input": {} }]))] }]),
        json!([{ "role": "assistant", "text": "Hi" }]),
        json!({ "messages": [assistant("Hi")], "final_output": "Bye" }),
        json!({ "messages": [assistant("Hi")], "result": { "last": assistant("Bye") } }),
        json!([{ "messages": [assistant("Hi")], "reply": "Bye" }]),
        json!([{ "messages": [assistant("Hi")], "agent_error": "It crashed." }]),
    ];
    let shown = transcripts.map(|transcript| {
        let ran = replay(&transcript);
        assert_eq!((ran.code, ran.out.as_str()), (2, ""), "{transcript}");
        format!("{transcript}\n{}", ran.err)
    });
    snapshot("replay", "refused_transcripts", &shown.join("\n"));
}
