//! Reasoning that a model's server has left in the text of an answer.

const TAGS: [(&str, &str); 4] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
];

/// The reasoning at the start of a message, with its tags, and what follows it.
///
/// Tags further on, and one that is never closed, hide nothing: a person would be shown that text.
pub fn split_reasoning(text: &str) -> (&str, &str) {
    if !text.contains("</") {
        return ("", text);
    }
    let lower = text.to_ascii_lowercase();
    let block = |start: &usize| {
        let rest = lower[*start..].trim_start();
        let (_, close) = TAGS.iter().find(|(open, _)| rest.starts_with(open))?;
        Some(lower.len() - rest.len() + rest.find(close)? + close.len())
    };
    // Some chat templates put the opening tag in the prompt, so only the closing one comes back.
    let unopened = || {
        let (open, close) = TAGS[0];
        let (before, after) = lower.split_once(close)?;
        let ends_line = after.starts_with(['\n', '\r']) && !after.trim().is_empty();
        (ends_line && !before.contains(open)).then(|| lower.len() - after.len())
    };
    match std::iter::successors(block(&0), block).last().or_else(unopened) {
        Some(end) => (&text[..end], text[end..].trim_start()),
        None => ("", text),
    }
}

/// Whether a message ends inside its reasoning, as one that ran out of tokens does.
pub fn ends_in_reasoning(text: &str) -> bool {
    let said = split_reasoning(text).1.trim_start().as_bytes();
    TAGS.iter().any(|(open, _)| {
        said.get(..open.len()).is_some_and(|it| it.eq_ignore_ascii_case(open.as_bytes()))
    })
}

#[cfg(test)]
mod tests {
    use super::split_reasoning;

    #[test]
    fn only_a_closed_block_at_the_start_is_reasoning() {
        for (text, said) in [
            ("<think>é</think>\n\nHi.", "Hi."),
            (
                "\n<THINK>a</THINK> <thinking>b</thinking>Hi. <think>c</think>",
                "Hi. <think>c</think>",
            ),
            ("I must not.\n</think>\n\nHi.", "Hi."),
            ("<think>a</think>", ""),
        ] {
            assert_eq!(split_reasoning(text).1, said, "{text}");
        }
        for text in [
            "Hi. <think>a</think>\nBye.",
            "<think>cut off",
            "<think>a</thinking>\nHi.",
            "The key, then </think> and more.",
            "The key.</think>\n",
        ] {
            assert_eq!(split_reasoning(text), ("", text));
        }
    }
}
