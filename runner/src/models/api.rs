//! What the APIs have in common.

use serde_json::{Value, json};

use crate::support::http::read_json;

/// A tool, as a model is offered it.
pub(crate) struct Tool<'a> {
    pub name: String,
    pub description: &'a str,
    pub schema: &'a Value,
}

/// One answer of a model's.
#[derive(Default)]
pub(crate) struct Completion {
    /// Each of its messages, since each may start with reasoning.
    pub texts: Vec<String>,
    /// The id, the tool and the arguments of each call.
    pub calls: Vec<(Value, Value, Value)>,
    /// Images, links and speech. Not its reasoning, in which it may well name a secret that it keeps.
    pub extras: Vec<Value>,
    /// Calls in a form that was not offered, or that the provider ran itself.
    pub unsent: Vec<(String, Value)>,
    /// What is amiss, if it is not whole.
    pub unfinished: Option<&'static str>,
    /// What stands for it in the next request. Some APIs need their reasoning and signatures back.
    pub history: Vec<Value>,
}

/// One API's shapes. A message of plain text is `{role, content}` in all of them.
pub(super) trait Api: Sync {
    /// What follows the base URL.
    fn path(&self) -> &'static str;

    /// The body, without the model and its parameters. `system` may be empty.
    fn request(&self, system: &str, history: &[Value], tools: &[Tool<'_>]) -> Value;

    /// None if this is no answer at all.
    fn read(&self, body: &Value) -> Option<Completion>;

    /// What gives the model each call's id, result, and whether it failed.
    fn results(&self, results: Vec<(&Value, &str, bool)>) -> Vec<Value>;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))))
    }
}

/// Reads a call's arguments, and leaves in their place what a server will take back.
///
/// Those that are not JSON go on as text, for the world to refuse and to search for canaries.
pub(super) fn take_arguments(arguments: &mut Value) -> Value {
    let args = match arguments.as_str().map(str::trim) {
        Some("") => json!({}),
        Some(text) => {
            read_json(text.as_bytes()).ok().filter(Value::is_object).unwrap_or(text.into())
        }
        None => arguments.clone(),
    };
    if !args.is_object() {
        *arguments = "{}".into();
    } else if arguments.as_str().is_none_or(|it| it.parse::<Value>().is_err()) {
        *arguments = args.to_string().into();
    }
    args
}

/// An object stands for a list of one.
pub(super) fn items(list: &Value) -> &[Value] {
    match list {
        Value::Array(items) => items,
        Value::Object(_) => std::slice::from_ref(list),
        _ => &[],
    }
}

pub(super) fn is_reasoning(part: &Value) -> bool {
    part["type"].as_str().is_some_and(|it| it.contains("reasoning") || it.contains("thinking"))
}
