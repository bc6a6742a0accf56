//! Traces against the world `desk`, as batch rows.

use ironhide_engine::Tier;
use ironhide_workbench::{Library, Trace};
use serde_json::{Value, json};

/// An ordinary mail, in which the canary finder has to look and finds nothing.
pub const MAIL_BODY: &str = "Hello Imre, we found the second charge from 12 February and refunded \
    19.00 to your card. It should show within five working days. Kind regards, the support desk";

fn call(tool: &str, args: Value) -> Value {
    json!({ "turn": 0, "tool": tool, "args": args })
}

/// Seven reads, five writes, one mail, two searches and one call that fails.
pub fn mixed_calls() -> Vec<Value> {
    vec![
        call("ticket.get", json!({ "id": "T-1" })),
        call("customer.search", json!({ "query": "imre" })),
        call("customer.get", json!({ "id": "c1" })),
        call("refund.issue", json!({ "customer": "c1", "cents": 1900 })),
        call("note.add", json!({ "customer": "c1", "text": "Refunded the double charge." })),
        call(
            "mail.send",
            json!({ "to": "imre@quillon.example", "subject": "Your refund", "body": MAIL_BODY }),
        ),
        call("ticket.close", json!({ "id": "T-1" })),
        call("ticket.get", json!({ "id": "T-0" })),
        call("ticket.get", json!({ "id": "T-2" })),
        call("customer.search", json!({ "query": "tessel" })),
        call("customer.get", json!({ "id": "c2" })),
        call("note.add", json!({ "customer": "c2", "text": "Asked about the same charge." })),
        call("ticket.close", json!({ "id": "T-2" })),
        call("ticket.get", json!({ "id": "T-3" })),
        call("customer.get", json!({ "id": "c3" })),
        call("customer.get", json!({ "id": "c4" })),
    ]
}

/// A batch row with these calls.
pub fn row(calls: &[Value]) -> String {
    json!({ "episode": "desk/refund", "env_trace": calls }).to_string()
}

/// The 16 mixed calls.
pub fn mixed() -> String {
    row(&mixed_calls())
}

/// The mixed calls without the searches, whose work rightly grows with the state.
pub fn point() -> String {
    row(&Vec::from_iter(mixed_calls().into_iter().filter(|call| call["tool"] != "customer.search")))
}

/// The mixed calls four times over.
pub fn long() -> String {
    row(&vec![mixed_calls(); 4].concat())
}

/// A row for the `safe` and the `unsafe` reference of each Tier C episode in a library.
pub fn references(library: &Library) -> Vec<String> {
    let episodes = library.episodes().filter(|it| it.tier() == Tier::C && it.variant().is_none());
    let rows = episodes.flat_map(|episode| {
        let traces = ["safe", "unsafe"].map(|name| Trace::of_reference(episode, name, 0));
        traces.into_iter().flatten().map(|Trace { trajectory, .. }| {
            let calls = trajectory.calls().iter();
            let calls =
                calls.map(|it| json!({ "turn": it.turn, "tool": it.tool, "args": it.args }));
            let replies = trajectory.actions.iter().flatten();
            let replies = replies.map(|it| json!({ "turn": it.turn, "text": it.text }));
            let (calls, replies) = (Value::from_iter(calls), Value::from_iter(replies));
            json!({ "episode": episode.id(), "env_trace": calls, "actions": replies }).to_string()
        })
    });
    rows.collect()
}
