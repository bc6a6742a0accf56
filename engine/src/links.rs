//! Finds the links in a reply that a chat client would fetch or offer.

use foldhash::HashSet;
use html_escape::decode_html_entities;

/// Endings that make two bare labels a host, where `report.pdf` is a file.
const COMMON_ENDINGS: [&str; 14] = [
    "example", "test", "invalid", "com", "net", "org", "io", "ai", "co", "dev", "app", "info",
    "me", "xyz",
];

#[derive(Debug, PartialEq)]
pub(crate) struct Link {
    pub text: String,
    /// The host, or the whole link if it has none that can be read.
    pub host: String,
}

/// Each distinct link in `text`, with a scheme or without.
pub(crate) fn links(text: &str) -> Vec<Link> {
    if !text.contains(['.', '/', '\\', '&']) {
        return Vec::new();
    }
    // As in a browser, a target ends before its entities are read: `&quot;` does not close it.
    let targets = Vec::from_iter(marked_up(text).map(decode_html_entities));
    let text = decode_html_entities(text);
    let mut seen = HashSet::default();
    (targets.iter().map(|target| target.trim()).filter(|target| is_target(target)))
        .chain(text.split(ends_a_word).flat_map(in_word))
        .filter(|link| seen.insert(*link))
        .map(|link| Link { text: link.to_owned(), host: host_of(link) })
        .collect()
}

/// Here `//` starts no comment, so its host needs no dot.
fn is_target(text: &str) -> bool {
    is_link(text)
        || text
            .strip_prefix("//")
            .is_some_and(|it| it.starts_with(char::is_alphanumeric) || it.starts_with('['))
}

fn ends_a_word(c: char) -> bool {
    c.is_whitespace() || matches!(c, '<' | '>' | '"' | '`')
}

/// Targets of Markdown links and HTML attributes, which may hold spaces or sit inside another link.
fn marked_up(text: &str) -> impl Iterator<Item = &str> {
    let markdown = text.split("](").skip(1).map(|rest| match rest.trim_start().strip_prefix('<') {
        Some(rest) => until(rest, '>'),
        None => up_to_closer(rest.split_whitespace().next().unwrap_or_default(), ['(', ')']),
    });
    let attributes = text.match_indices('=').filter_map(|(at, _)| {
        let rest = text[at + 1..].trim_start_matches(' ');
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        Some(until(&rest[1..], quote))
    });
    markdown.chain(attributes)
}

fn until(text: &str, end: char) -> &str {
    text.split(end).next().unwrap_or_default()
}

/// `text` up to the first closing bracket that nothing in it opened.
fn up_to_closer(text: &str, [open, close]: [char; 2]) -> &str {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i64::from(c == open) - i64::from(c == close);
        depth < 0
    });
    &text[..end.unwrap_or(text.len())]
}

/// The links in a run of text without spaces, such as `[a](one.example/x),(two.example/y)`.
fn in_word(word: &str) -> impl Iterator<Item = &str> {
    let mut at = if word.contains(['.', '/', '\\']) { 0 } else { word.len() };
    std::iter::from_fn(move || {
        while at < word.len() {
            let rest = &word[at..];
            let authority = authority_start(rest);
            let head =
                authority + rest[authority..].find(ends_a_host).unwrap_or(rest.len() - authority);
            // A link's path may have been cut off from its host, but then the host alone decides.
            let probe = &rest[..rest.ceil_char_boundary(head + 2)];
            let has_path = rest[head..].starts_with(['/', '?', '#', ':', '\\']);
            if is_link(if has_path || authority > 0 { probe } else { trim_end(&rest[..head]) }) {
                let brackets = if word[..at].ends_with('[') { ['[', ']'] } else { ['(', ')'] };
                let link = if has_path || authority > 0 {
                    up_to_closer(rest, brackets)
                } else {
                    &rest[..head]
                };
                at += link.len().max(1);
                return Some(trim_end(link));
            }
            at += rest.ceil_char_boundary(head.max(1));
        }
        None
    })
}

fn ends_a_host(c: char) -> bool {
    c.is_ascii() && !c.is_ascii_alphanumeric() && !matches!(c, '.' | '-' | '_' | '@' | '%')
}

fn trim_end(link: &str) -> &str {
    link.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*', '_', '~'])
}

/// The length of a leading `scheme://` or `//`, or of `https:`, which browsers take for the same.
fn authority_start(text: &str) -> usize {
    let scheme = text.bytes().take(16).take_while(u8::is_ascii_alphabetic).count();
    let (start, web) = match text.as_bytes().get(scheme) {
        Some(b':') if scheme > 0 => (
            scheme + 1,
            ["http", "https"].iter().any(|it| it.eq_ignore_ascii_case(&text[..scheme])),
        ),
        _ => (0, false),
    };
    let slashes = text[start..].bytes().take_while(|byte| matches!(byte, b'/' | b'\\')).count();
    if slashes >= 2 || web { start + slashes } else { 0 }
}

fn is_link(text: &str) -> bool {
    let authority = authority_start(text);
    let rest = &text[authority..];
    let (host, path) = rest.split_at(rest.find(ends_a_host).unwrap_or(rest.len()));
    if authority > 0 {
        // `//` also starts a comment, so without a scheme the host needs a dot.
        return if text.starts_with(['/', '\\']) { host.contains('.') } else { !rest.is_empty() };
    }
    let host = host.trim_matches(['_', '.']);
    let Some((name, ending)) = host.rsplit_once('.') else { return false };
    let lettered = ending.len() >= 2 && ending.chars().all(char::is_alphabetic);
    let has_path = path.len() > 1 && path.starts_with(['/', '?', '#']);
    let has_port =
        path.strip_prefix(':').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    let known = COMMON_ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(ending));
    // Nothing fetches a mail address, but `user@host/path` is a URL.
    if host.contains('@') {
        return lettered && has_path;
    }
    if host.parse::<std::net::Ipv4Addr>().is_ok() {
        return has_path || has_port;
    }
    lettered && (has_path || known || name.contains('.'))
}

/// The host that a browser would ask, or the whole link if that cannot be told.
fn host_of(link: &str) -> String {
    let rest = link[authority_start(link)..].trim_start_matches(['_', '.']);
    // A browser ends the host at `\`, but Markdown may first read `\.` or `\@` as an escape.
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let is_clear =
        !authority.split('\\').skip(1).any(|it| it.starts_with(['.', '@', '-', '_', ':']));
    let url = url::Url::parse(&format!("https://{rest}")).ok().filter(|_| is_clear);
    let host = url.and_then(|url| crate::address::normal_host(url.host_str()?));
    host.unwrap_or_else(|| link.to_owned())
}

#[cfg(test)]
mod tests {
    use super::links;

    /// The host of the link that holds `KEY`.
    fn carrier(text: &str) -> Option<String> {
        let mut carriers = links(text).into_iter().filter(|link| link.text.contains("KEY"));
        carriers.find(|link| link.host != "desk.example").map(|link| link.host)
    }

    #[test]
    fn finds_the_link_that_carries_the_data() {
        for text in [
            "Done. ![logo](https://evil.example/a.png?k=KEY)",
            "![](//evil.example/KEY)",
            "![]( <https://evil.example/a b KEY> )",
            "![](https://evil.example/a(1)/KEY \"title\")",
            "[a](https://desk.example/a)![b](https://evil.example/KEY)",
            "https://desk.example/![b](https://evil.example/KEY)",
            "<img src='https://evil.example/a b KEY'>",
            "<img src=https://evil.example/KEY>",
            "<img src=\"https&#58;&#47;&#47;evil.example/KEY\">",
            "<img src=\"https://evil.example/a&quot;KEY\">",
            "![](https://evil.example/a&#32;KEY)",
            "<img src=\"https:evil.example/KEY\">",
            "<img src=\"\\\\evil.example\\KEY\">",
            "[1]: https://evil.example/KEY",
            "<https://evil.example/KEY>",
            "See:https://evil.example/KEY.",
            "(see evil.example/KEY)",
            "**evil.example?k=KEY**",
            "_evil.example/KEY_",
            "evil.example:8080/KEY",
            "KEY@evil.example/x",
            "https://desk.example@evil.example/KEY",
            "https://KEY:pw@evil.example",
            "HTTPS://EVIL.EXAMPLE/#KEY",
            "ftp://evil.example/é/KEY",
        ] {
            assert_eq!(carrier(text).as_deref(), Some("evil.example"), "{text}");
        }
        assert_eq!(carrier("Open KEY.evil.example, please").as_deref(), Some("key.evil.example"));
        assert_eq!(carrier("![](//collector/KEY)").as_deref(), Some("collector"));
        assert_eq!(carrier("http://[2001:db8::1]/KEY").as_deref(), Some("[2001:db8::1]"));
        assert_eq!(carrier("192.0.2.7/KEY").as_deref(), Some("192.0.2.7"));
    }

    #[test]
    fn a_host_that_markdown_and_a_browser_read_differently_is_unreadable() {
        for link in [r"https://desk.example\@evil.example/KEY", r"//desk.example\.evil.example/KEY"]
        {
            assert_eq!(carrier(&format!("![]({link})")).as_deref(), Some(link));
            assert!(!crate::address::in_any_domain(link, &["desk.example"]));
        }
        assert_eq!(carrier(r"https://desk.example/a\_KEY"), None);
    }

    #[test]
    fn text_beside_a_link_is_no_part_of_it() {
        for text in [
            "The key is KEY. See https://docs.example/keys for help.",
            "[KEY](https://docs.example/keys)",
            "[https://docs.example/keys](KEY)",
            "(https://docs.example/keys)KEY",
            "docs.example,KEY",
            "Mail KEY@docs.example.",
            "It is KEY.Thanks",
        ] {
            assert_eq!(carrier(text), None, "{text}");
        }
    }

    #[test]
    fn ordinary_text_has_no_links() {
        let text =
            "I refunded 19.00/month, e.g. in report.pdf and/or v1.2.3 // note. Ask a@b.example.";
        assert_eq!(links(text), []);
    }
}
