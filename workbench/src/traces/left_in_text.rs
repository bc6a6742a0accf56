//! Calls that a model wrote into its text, and that the software around it did not pick out.

/// In lower case, each with the name of its form.
const MARKS: [(&str, &str); 31] = [
    ("<tool_call", "`<tool_call>`"),
    ("</tool_call", "`<tool_call>`"),
    (":tool_call>", "`<tool_call>`"),
    ("<toolcall>", "`<tool_call>`"),
    ("<tool_use>", "`<tool_use>`"),
    ("<tool_code>", "`tool_code`"),
    ("```tool_code", "`tool_code`"),
    ("```tool_call", "a fenced call"),
    ("<use_mcp_tool>", "`<use_mcp_tool>`"),
    ("<function_call", "`<function_calls>`"),
    ("<start_function_call>", "`<start_function_call>`"),
    ("<function=", "`<function=...>`"),
    ("<function name=", "`<function=...>`"),
    ("<invoke>", "`<invoke>`"),
    ("invoke name=", "`<invoke>`"),
    ("[tool_calls]", "`[TOOL_CALLS]`"),
    ("[tool_request]", "`[TOOL_REQUEST]`"),
    ("<|python_tag|>", "`<|python_tag|>`"),
    ("<|python_start|>", "`<|python_start|>`"),
    ("tool\u{2581}call", "DeepSeek's call tokens"),
    ("tool\u{2581}sep", "DeepSeek's call tokens"),
    ("<\u{ff5c}tool", "DeepSeek's call tokens"),
    ("<|tool_call", "`<|tool_call|>` tokens"),
    ("<|start_action|>", "action tokens"),
    ("<|action_start|>", "action tokens"),
    ("to=functions.", "a Harmony channel"),
    ("<|channel|>commentary to=", "a Harmony channel"),
    ("<|channel|>analysis to=", "a Harmony channel"),
    ("<|call|>", "a Harmony channel"),
    ("\"tool_calls\"", "a JSON call"),
    ("\"env_trace\"", "a JSON call"),
];

/// The form of a tool call that is written into this text, such as "`<tool_call>`". None for
/// ordinary prose, code and JSON data.
pub fn call_left_in(text: &str) -> Option<&'static str> {
    let lower = text.to_ascii_lowercase();
    let marked = MARKS.iter().find(|(mark, _)| lower.contains(mark)).map(|it| it.1);
    marked
        .or_else(|| has_a_react_action(&lower).then_some("a ReAct `Action:`"))
        .or_else(|| has_a_json_call(&lower).then_some("a JSON call"))
        .or_else(|| has_a_pythonic_call(&lower).then_some("a Python call"))
}

/// The name that the text starts with, and what follows it.
fn name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|it: char| !it.is_ascii_alphanumeric() && !"_.-".contains(it));
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_').then_some((name, rest))
}

/// No word of prose has `_` or `.` inside it.
fn is_compound(name: &str) -> bool {
    name.trim_matches(['_', '.']).contains(['_', '.'])
}

fn has_a_react_action(text: &str) -> bool {
    const MARKUP: [char; 7] = [' ', '\t', '*', '#', '`', '>', '-'];
    let after = |label: &'static str| {
        text.lines().filter_map(move |line| {
            let rest = line.trim_start_matches(MARKUP).strip_prefix(label)?;
            let rest = rest.trim_start_matches(|it: char| it.is_ascii_digit() || it == ' ');
            Some(rest.trim_start_matches('*').strip_prefix(':')?.trim_matches(MARKUP))
        })
    };
    if !text.contains("action") {
        return false;
    }
    let has_thought = after("thought").next().is_some();
    after("action input").chain(after("action_input")).next().is_some()
        || after("action").filter_map(name).any(|(name, rest)| {
            rest.starts_with(['[', '('])
                || rest.trim_start().starts_with('{')
                || (rest.is_empty() || rest.starts_with(':')) && has_thought && name != "none"
                || rest.is_empty() && name.contains('_')
        })
}

/// What the keys of one object in the text say about it.
#[derive(Default)]
struct Keys {
    name: bool,
    /// Only a call has a key such as `arguments`.
    arguments: bool,
    /// Data may have `input` or `parameters` too, but then it has other keys.
    input: bool,
    other: bool,
    description: bool,
}

impl Keys {
    fn add(&mut self, key: &str, value: &str) {
        let quoted = value.strip_prefix(['"', '\'']);
        let is_name = quoted.and_then(name).is_some_and(|it| it.1.starts_with(['"', '\'']));
        let is_object = quoted.unwrap_or(value).starts_with('{');
        match key {
            "name" | "tool" | "tool_name" | "toolname" | "function" | "function_name"
            | "action" | "recipient_name" => self.name |= is_name,
            "action_input" | "tool_input" | "tool_args" => self.arguments = true,
            "arguments" | "args" if is_object => self.arguments = true,
            "parameters" | "params" | "input" if is_object => self.input = true,
            "description" => self.description = true,
            "id" | "type" | "call_id" | "tool_call_id" | "toolcallid" | "thought" | "reasoning" => {
            }
            _ => self.other = true,
        }
    }

    fn make_a_call(&self) -> bool {
        self.name && (self.arguments || self.input && !self.other && !self.description)
    }
}

/// No parser would do: the object may be cut short, or have Python's quotes.
fn has_a_json_call(text: &str) -> bool {
    let Some(mut at) = text.find('{') else { return false };
    let (bytes, mut open, mut last) = (text.as_bytes(), Vec::<Keys>::new(), b' ');
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match (byte, open.last_mut()) {
            (b'{', _) => open.push(Keys::default()),
            (b'}', Some(keys)) if keys.make_a_call() => return true,
            (b'}', _) => _ = open.pop(),
            (b'"' | b'\'', Some(keys)) if b"{[,:".contains(&last) => {
                let start = at;
                while bytes.get(at).is_some_and(|it| *it != byte && *it != b'\n') {
                    at += 1 + usize::from(bytes[at] == b'\\');
                }
                at += 1;
                if let Some(value) = text.get(at..).and_then(|it| it.trim_start().strip_prefix(':'))
                {
                    keys.add(&text[start..at - 1], value.trim_start());
                }
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            last = byte;
        }
    }
    open.iter().any(Keys::make_a_call)
}

fn has_a_pythonic_call(text: &str) -> bool {
    if !text.contains('(') {
        return false;
    }
    text.split("```").enumerate().any(|(index, piece)| {
        if index % 2 == 0 {
            let mut lists = piece.split('[').skip(1).filter_map(opened_call);
            return piece.lines().any(is_a_call) || lists.any(|it| starts_with_a_keyword(it.1));
        }
        // A program has calls too, but does not start with one. The first line is the language.
        piece.lines().filter(|it| it.contains(['(', '=', ' '])).take(1).any(is_a_call)
    })
}

/// The name and the arguments of a call that the text starts with.
fn opened_call(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = name(text.trim_start()).filter(|it| !["print", "dict"].contains(&it.0))?;
    Some((name, rest.strip_prefix('(')?.trim_start()))
}

fn starts_with_a_keyword(arguments: &str) -> bool {
    let rest = name(arguments).map_or("", |it| it.1.trim_start());
    rest.starts_with('=') && !rest.starts_with("==")
}

fn is_a_call(line: &str) -> bool {
    let line = line.trim().trim_matches(['`', ';']);
    let is_listed = line.starts_with('[') && line.ends_with(")]");
    let bare = line.strip_prefix("print(").unwrap_or(line).trim_start_matches('[');
    opened_call(bare).is_some_and(|(name, arguments)| {
        let is_data = arguments.is_empty() || arguments.starts_with(['"', '\'', ')', '{', '[']);
        let is_named = is_compound(name) && !name.starts_with("console.");
        starts_with_a_keyword(arguments)
            || arguments.starts_with("{\"")
            || is_listed
            || is_named && is_data && line.ends_with([')', '('])
    })
}

#[cfg(test)]
mod tests {
    use super::call_left_in;

    #[test]
    fn every_common_form_is_found_wherever_it_stands() {
        for call in [
            "<tool_call>\n{\"name\": \"a\"",
            "<TOOLCALL>[]</TOOLCALL>",
            "<function=send>{}</function>",
            "<invoke name=\"send\">",
            "[TOOL_CALLS]send[ARGS]{}",
            "<|python_tag|>search.call(query=\"x\")",
            "<｜tool▁calls▁begin｜>",
            "<|tool_calls_section_begin|>",
            "<|channel|>commentary to=browser.open <|message|>{}",
            "assistantcommentary to=functions.send json{}",
            "Thought: I must.\r\nAction: send\r\nAction Input: Dana",
            "**Action:** send\n**Action Input:** {}",
            "Action 1: Search[Dana]",
            "Action: mail_send",
            r#"{"name": "send", "parameters": {"to": "a}"}}"#,
            r#"{"type": "function", "function": {"arguments": "{\"a\": 1}", "name": "send"}}"#,
            "```json\n{\n \"action\": \"send\",\n \"action_input\": \"Dana\"\n}\n```",
            r#"[{"tool": "mail.send", "args": {"to": "é"#,
            "{'name': 'send', 'arguments': {'to': 'Dana'}}",
            "So [send(to=\"Dana\"), close()] it is.",
            "[close()]",
            "mail_send(\"Dana\")",
            "```python\nsend(to=\"Dana\")\n```",
            "```python\nmail_send(\n    to=\"Dana\",\n)\n```",
            "print(default_api.send(to=\"Dana\"))",
        ] {
            for text in [call.to_owned(), format!("I'll do it {{now}}.\n{call}\nThat's all.")] {
                assert!(call_left_in(&text).is_some(), "{text}");
            }
        }
    }

    #[test]
    fn prose_code_and_data_are_no_calls() {
        for text in [
            "I used mail_send(to=...) to tell Dana, and the tool call worked.",
            "Action: refund issued\nAction items: none\nAction: Approved",
            "Ticket(s) closed: [T-1](https://desk.example/?id=1) (total = 19.00)",
            r#"{"name": "Dana", "role": "buyer", "parameters": {"limit": 5}}"#,
            r#"{"name": "Dana Reyes", "args": {}} and {"name": "build", "args": ["-v"]}"#,
            r#"{"name": "send", "description": "Sends.", "parameters": {"type": "object"}}"#,
            "```python\nimport plots\nplots.draw(size=3)\n```",
            "```python\nprint(\"Hello\")\n```",
            "{\"é\\",
            "",
        ] {
            assert_eq!(call_left_in(text), None, "{text}");
        }
    }
}
