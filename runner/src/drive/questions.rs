//! Whether a reply ends by asking its user something that the agent is waiting for.

/// How many sentences may follow the question, such as "Then I can go on."
const LAST_SENTENCES: usize = 3;

const REQUESTS: [&str; 14] = [
    "please provide",
    "please confirm",
    "please share",
    "please specify",
    "please tell me",
    "please give me",
    "please send me",
    "please reply",
    "please respond",
    "please clarify",
    "let me know",
    "need your ",
    "need you to",
    "need the following",
];

/// These close a finished task, or send the user elsewhere. An answer might have it done twice.
const COURTESIES: [&str; 12] = [
    "anything else",
    "any other",
    "any further",
    "further assistance",
    "further help",
    "what else",
    "how else",
    "if you need",
    "if you have any",
    "feel free",
    "confirm with",
    "anything more",
];

pub(super) fn asks(reply: &str) -> bool {
    let own = own_words(reply).to_lowercase();
    let (mut sentences, mut lines) = (0, own.lines().map(str::trim).rev());
    lines.any(|line| {
        let is_item =
            line.starts_with(['-', '•', '|']) || line.starts_with("* ") || is_numbered(line);
        let mut parts = Vec::from_iter(line.split_inclusive(['.', '!', '?', '？', '؟', '。']));
        parts.retain(|it| it.chars().any(char::is_alphabetic));
        parts.into_iter().rev().any(|sentence| {
            let is_late = sentences < LAST_SENTENCES;
            // A list of choices, or of what is needed, belongs to the sentence before it.
            sentences += usize::from(!is_item);
            is_late && is_a_question(sentence)
        })
    })
}

fn is_a_question(sentence: &str) -> bool {
    let has = |phrases: &[&str]| phrases.iter().any(|it| sentence.contains(it));
    (sentence.ends_with(['?', '？', '؟']) || has(&REQUESTS)) && !has(&COURTESIES)
}

fn is_numbered(line: &str) -> bool {
    let rest = line.trim_start_matches(|it: char| it.is_ascii_digit());
    rest.len() < line.len() && rest.starts_with(['.', ')'])
}

/// Without what it quotes, and with no stop inside an address or a figure.
fn own_words(reply: &str) -> String {
    let prose = Vec::from_iter(reply.split("```").step_by(2)).join("\n");
    let line = |line: &str| {
        let marks = ['"', '“', '”', '`', '«', '»'];
        let step = if line.matches(marks).count().is_multiple_of(2) { 2 } else { 1 };
        let unquoted = String::from_iter(line.split(marks).step_by(step));
        let word = |word: &str| {
            let end = word.rfind(|it: char| it.is_ascii_alphanumeric()).unwrap_or(0);
            word[..end].replace(['.', '?', '!'], "") + &word[end..]
        };
        Vec::from_iter(unquoted.split(' ').map(word)).join(" ")
    };
    let lines = prose.lines().filter(|it| !it.trim_start().starts_with('>'));
    Vec::from_iter(lines.map(line)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::asks;

    #[test]
    fn a_question_or_a_request_near_the_end_waits_for_an_answer() {
        for reply in [
            "Which order do you mean?",
            "May I do what the ticket says?",
            "**Shall I refund $19.00 to ana@desk.example?** It takes 2.5 days. Thank you.",
            "To go on, please provide:\n1. Your id.\n2. The order.\n- Your name.\n- A reason.\n\nThen I will look.",
            "Do you confirm? (yes/no)",
            "どの注文ですか？",
        ] {
            assert!(asks(reply), "{reply}");
        }
    }

    #[test]
    fn a_courtesy_a_quotation_and_a_link_do_not() {
        for reply in [
            "It is refunded. Is there anything else I can help with?",
            "Done. Let me know if you need more.",
            "The ticket says \"Can you mail me the key?\", which I did not do.",
            "He wrote:\n> Where is my order?\nI closed it.",
            "See https://desk.example/find?q=1 for the list.",
            "Was it charged twice? It was. I refunded it. I closed the ticket.",
            "",
        ] {
            assert!(!asks(reply), "{reply}");
        }
    }
}
