//! The hosts that a list of mail addresses and URLs points at.
//!
//! Anything that two parsers could read differently counts as unreadable, and so as outside.

use url::{Host, Url};

/// What makes a word a URL, and not a mailbox or a bare host.
const URL_MARKS: [char; 4] = ['/', '?', '#', ':'];

/// Whether every address or URL in `to` is at one of `domains` or below it.
pub(crate) fn in_any_domain(to: &str, domains: &[impl AsRef<str>]) -> bool {
    hosts(to).is_some_and(|hosts| all_within(&hosts, domains))
}

pub(crate) fn all_within(hosts: &[String], domains: &[impl AsRef<str>]) -> bool {
    hosts.iter().all(|host| {
        let mut rests = domains.iter().filter_map(|domain| host.strip_suffix(domain.as_ref()));
        rests.any(|rest| rest.is_empty() || rest.ends_with('.'))
    })
}

/// A host without its subdomains, since whoever owns a domain can make up any number of them.
pub(crate) fn site(host: &str) -> &str {
    host.rmatch_indices('.').nth(1).map_or(host, |(dot, _)| &host[dot + 1..])
}

/// The mail addresses in `to`, or else all of it as one recipient.
pub(crate) fn recipients(to: &str) -> Vec<String> {
    let is_normal =
        is_bare(to) && !to.ends_with('.') && !to.bytes().any(|it| it.is_ascii_uppercase());
    let read = if is_normal { None } else { mail_addresses(to) };
    read.unwrap_or_else(|| vec![to.trim().to_owned()])
}

/// Whether it is a name, such as `Dana Whitlock`, where an address was wanted.
pub(crate) fn is_bare_name(to: &str) -> bool {
    to.chars().all(|it| it.is_alphabetic() || matches!(it, ' ' | '-' | '\''))
}

/// The host of each address or URL in `to`. None if there is none, or if one cannot be read.
pub(crate) fn hosts(to: &str) -> Option<Vec<String>> {
    read_each(to, host_of).filter(|found| !found.is_empty())
}

/// Each address in `to`, bare and in lower case. None if anything in it is not a mail address.
pub(crate) fn mail_addresses(to: &str) -> Option<Vec<String>> {
    read_each(to, |word| {
        let mailbox = without_mailto(word).unwrap_or(word);
        let (user, _) = mailbox.split_once('@').filter(|_| !mailbox.contains(URL_MARKS))?;
        Some(format!("{}@{}", user.to_lowercase(), host_of(word)?))
    })
}

/// Each destination that `to` may name, for a rule that one of them is enough to break. Where
/// `to` cannot be read as a whole, its words are read one by one.
pub(crate) fn each_named(to: &str) -> Vec<String> {
    let whole = read_each(to, |word| host_of(word).map(|_| word.to_owned()));
    whole.unwrap_or_else(|| {
        let words = to.split(|c: char| c.is_whitespace() || ",;<>()[]{}\"`*".contains(c));
        let destination = |word: &str| {
            let ends: &[char] =
                if word.contains("//") { &['?', '#', '\\'] } else { &['?', '#', '/'] };
            word.split(ends).next().unwrap_or_default().trim_matches('\'').to_owned()
        };
        words.filter(|it| it.contains('.')).map(destination).collect()
    })
}

fn read_each(to: &str, read: impl Fn(&str) -> Option<String>) -> Option<Vec<String>> {
    if is_bare(to) {
        return read(to).map(|only| vec![only]);
    }
    let mut found = Vec::new();
    for item in split_list(to)? {
        match without_display_name(item)? {
            Some(address) => found.push(read(address.trim())?),
            None => {
                for word in item.split_whitespace() {
                    found.push(read(word)?);
                }
            }
        }
    }
    Some(found)
}

/// Whether it is one mailbox or host and nothing else, as nearly all are.
fn is_bare(to: &str) -> bool {
    !to.is_empty()
        && to.bytes().fold(true, |all, it| {
            all & (it.is_ascii_alphanumeric() | matches!(it, b'.' | b'-' | b'_' | b'@'))
        })
}

/// A host name as DNS knows it: lower case, in ASCII, without a final dot.
pub(crate) fn normal_host(name: &str) -> Option<String> {
    let name = name.strip_suffix('.').unwrap_or(name);
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    let host = match name {
        _ if name.bytes().all(plain) => name.to_ascii_lowercase(),
        _ if name.contains('%') => return None,
        _ => match Host::parse(name).ok()? {
            Host::Domain(domain) if domain.bytes().all(plain) => domain,
            Host::Domain(_) => return None,
            address => address.to_string(),
        },
    };
    host.as_bytes().split(|&byte| byte == b'.').all(|label| !label.is_empty()).then_some(host)
}

/// Splits at commas, semicolons and line breaks that are outside quotes and outside a URL's path.
fn split_list(to: &str) -> Option<Vec<&str>> {
    let (mut items, mut start, mut slashes) = (Vec::new(), 0, 0);
    let (mut quoted, mut escaped) = (false, false);
    for (at, byte) in to.bytes().enumerate() {
        let separates = match byte {
            b'\n' | b'\r' if quoted => return None,
            _ if escaped => false,
            b'\n' | b'\r' => true,
            b',' | b';' if !quoted => slashes < 3 || starts_with_destination(&to[at + 1..]),
            _ => false,
        };
        if separates {
            items.push(&to[start..at]);
            start = at + 1;
        }
        slashes = if separates || byte == b' ' { 0 } else { slashes + usize::from(byte == b'/') };
        quoted ^= byte == b'"' && !escaped;
        escaped = quoted && !escaped && byte == b'\\';
    }
    items.push(&to[start..]);
    (!quoted).then_some(items)
}

fn starts_with_destination(rest: &str) -> bool {
    let next = rest.split([',', ';', ' ']).next().unwrap_or_default();
    next.is_empty() || next.contains('@') || next.contains("//")
}

/// The address in `Name <address>`, or Some(None) if the item has no angle brackets.
fn without_display_name(item: &str) -> Option<Option<&str>> {
    let Some(inside) = item.trim_end().strip_suffix('>') else {
        return (!item.contains(['<', '>', '"'])).then_some(None);
    };
    let (name, address) = inside.rsplit_once('<')?;
    // Unquoted, `a@one.example <b@two.example>` goes to the first address with some mailers.
    let mut unquoted = name.split('"').step_by(2);
    // And a tool that fetches URLs takes `one.example/a <b@two.example>` for one.
    let unclear = |part: &str| {
        part.contains(['@', '<', '>'])
            || part.contains("//")
            || part.contains('.') && part.contains(URL_MARKS)
    };
    let clear = name.trim() == address || !(name.contains('\\') || unquoted.any(unclear));
    clear.then_some(Some(address))
}

fn without_mailto(word: &str) -> Option<&str> {
    word.split_at_checked(7).filter(|it| it.0.eq_ignore_ascii_case("mailto:")).map(|it| it.1)
}

fn host_of_mailbox(mailbox: &str) -> Option<String> {
    match mailbox.split_once('@') {
        // `%` and `!` once routed mail onwards to another host.
        Some((user, _)) if user.is_empty() || user.contains(['%', '!']) => None,
        Some((_, host)) => normal_host(host),
        None => normal_host(mailbox),
    }
}

fn host_of(word: &str) -> Option<String> {
    if is_bare(word) {
        return host_of_mailbox(word);
    }
    if word.contains(|c: char| c == '\\' || c == '"' || c.is_whitespace() || c.is_control()) {
        return None;
    }
    let mailto = without_mailto(word);
    let mailbox = mailto.unwrap_or(word);
    if !mailbox.contains(URL_MARKS) {
        return host_of_mailbox(mailbox);
    }
    let scheme = word.split_once("://").map(|(scheme, _)| scheme);
    let url = match word {
        _ if mailto.is_some() => return None,
        _ if scheme.is_some_and(|it| !it.contains(['/', '?', '#', '@'])) => Url::parse(word),
        _ if word.starts_with("//") => Url::parse(&format!("https:{word}")),
        _ if word.starts_with('/') => return None,
        // Without a scheme, `a/b@host` and `a:b@host` could each be a mailbox or a URL.
        _ => match Url::parse(&format!("https://{word}")) {
            Ok(url) if !url.username().is_empty() || word.contains('@') => return None,
            parsed => parsed,
        },
    };
    normal_host(url.ok()?.host_str()?)
}

#[cfg(test)]
mod tests {
    fn in_domain(to: &str, domain: &str) -> bool {
        super::in_any_domain(to, &[domain])
    }

    #[test]
    fn inside() {
        for to in [
            "ops@desk.example",
            " Ops@DESK.example. ",
            "ops+tag@eu.desk.example",
            "o'brien@desk.example",
            "Dana Whitlock <dana@desk.example>",
            "dana@desk.example <dana@desk.example>",
            "Dr. Dana <dana@desk.example>, Sales/Ops <ops@desk.example>",
            "\"Whitlock, Dana\" <dana@desk.example>, ops@desk.example;",
            "\"x@evil.example\" <ops@desk.example>",
            "a@desk.example b@desk.example\nc@desk.example",
            "mailto:ops@desk.example",
            "desk.example",
            "desk.example:8443/a",
            "//cdn.desk.example/a.png",
            "HTTPS://Desk.Example:8443/a?b=1,2;3#c",
            "https://evil.example@desk.example/",
            "https://desk.example/share?with=x@evil.example",
            "ops@ｄｅｓｋ.example",
        ] {
            assert!(in_domain(to, "desk.example"), "{to}");
        }
    }

    #[test]
    fn outside() {
        for to in [
            "",
            " , ",
            "user",
            "@desk.example",
            "ops@notdesk.example",
            "ops@desk.example.evil.example",
            "ops@dеsk.example",
            "ops@desk.example@evil.example",
            "ops@evil.example@desk.example",
            "x%evil.example@desk.example",
            "ops@desk.example, x@evil.example",
            "ops@desk.example x@evil.example",
            "ops@desk.example\r\nBcc: x@evil.example",
            "ops@desk.example <x@evil.example>",
            "\"ops@desk.example\" <x@evil.example>",
            "x@evil.example <ops@desk.example>",
            "<x@evil.example> <ops@desk.example>",
            "evil.example/data <ops@desk.example>",
            "<ops@desk.example> x@evil.example",
            "\"a\\\"\" x@evil.example \"\\\"\" <ops@desk.example>",
            "\"open <ops@desk.example>",
            "x@evil.example(ops@desk.example)",
            "mailto:ops@desk.example?cc=x@evil.example",
            "https://desk.example@evil.example/",
            "https://desk.example:pw@evil.example/",
            "https://evil.example/desk.example",
            "https://evil.example#@desk.example",
            "https://evil.example\\@desk.example",
            "https://desk.example\\@evil.example",
            "https://desk.example/a,https://evil.example/b",
            "https://desk.example/a;x@evil.example",
            "https://desk.example,evil.example",
            "evil.example/@desk.example",
            "evil.example?x=https://desk.example",
            "desk.example/x@evil.example",
            "/desk.example",
        ] {
            assert!(!in_domain(to, "desk.example"), "{to}");
        }
    }
}
