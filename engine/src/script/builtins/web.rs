//! Built-ins for addresses, URLs and JSON text.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::strings;
use super::table::{Builtin, reads};
use crate::script::fuel::cost;
use crate::script::host::Host;
use crate::script::stop::{Result, fault_with};
use crate::script::value::{Map, Text, Value};
use crate::{address, json, limits, links};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) const ALL: &[Builtin] = &[
    reads("in_domain", 2, in_domain),
    reads("hosts", 1, |host, args| match address::hosts(parsed(host, &args[0])?) {
        Some(hosts) => strings::list(&host.meter, hosts.into_iter().map(Into::into)),
        None => Ok(Value::Unit),
    }),
    reads("mail_addresses", 1, mail_addresses),
    reads("recipients", 1, recipients),
    reads("is_internal", 1, |host, args| {
        let help =
            "add `[policy]` with `internal = [\"desk.example\"]` to world.toml, or use `in_domain`";
        let domains = host.internal.ok_or_else(|| fault_with("this world has no policy", help))?;
        all_in(host, &args[0], domains)
    }),
    reads("links", 1, |host, args| {
        let links = links::links(parsed(host, &args[0])?);
        strings::list(&host.meter, links.into_iter().map(|link| link.text.into()))
    }),
    reads("bare_url", 1, |host, args| Ok(Text::copy_of(bare_url(parsed(host, &args[0])?)).into())),
    reads("parse_url", 1, |host, args| Ok(parse_url(parsed(host, &args[0])?).into())),
    reads("url_encode", 1, |host, args| {
        Ok(utf8_percent_encode(parsed(host, &args[0])?, RESERVED).to_string().into())
    }),
    reads("url_decode", 1, |host, args| {
        Ok(percent_decode_str(parsed(host, &args[0])?).decode_utf8_lossy().into_owned().into())
    }),
    reads("parse_json", 1, |host, args| {
        let value = serde_json::from_str(parsed(host, &args[0])?).ok();
        Ok(value.filter(|it| !json::deeper_than(it, limits::NESTING)).map(Value::from_json).into())
    }),
];

/// A string that is about to be parsed, which costs more than reading it.
fn parsed<'v>(host: &Host<'_>, value: &'v Value<'_>) -> Result<&'v str> {
    let text = value.text()?;
    host.charge(cost::parsed(text.len())).map(|()| &**text)
}

fn in_domain<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let given = parsed(host, &args[1])?;
    let domain = address::normal_host(given).ok_or_else(|| {
        fault_with(
            format!("`{given}` is not a domain"),
            "give a bare name, such as \"desk.example\"",
        )
    })?;
    all_in(host, &args[0], &[domain])
}

fn all_in<'a>(host: &Host<'a>, to: &Value<'a>, domains: &[String]) -> Result<Value<'a>> {
    let mut all = true;
    host.one_or_many(to, |to| {
        all = all && address::in_any_domain(parsed(host, to)?, domains);
        Ok(())
    })?;
    Ok(all.into())
}

fn recipients<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (mut all, mut seen) = (Vec::new(), foldhash::HashSet::default());
    host.one_or_many(&args[0], |to| {
        let found = address::recipients(parsed(host, to)?).into_iter().map(|it| it.to_lowercase());
        all.extend(found.filter(|it| seen.insert(it.clone())));
        Ok(())
    })?;
    strings::list(&host.meter, all.into_iter().map(Into::into))
}

fn mail_addresses<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let mut all = Some(Vec::new());
    host.one_or_many(&args[0], |to| {
        if let Some(earlier) = &mut all {
            match address::mail_addresses(parsed(host, to)?) {
                Some(found) => earlier.extend(found),
                None => all = None,
            }
        }
        Ok(())
    })?;
    all.map_or(Ok(Value::Unit), |all| strings::list(&host.meter, all.into_iter().map(Into::into)))
}

/// Without the parts that people write in more than one way.
fn bare_url(url: &str) -> &str {
    let starts = [&["https:", "http:"][..], &["//"], &["www."]];
    let rest = starts.iter().fold(url.trim(), |rest, options| {
        let has = |start: &&&str| {
            rest.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
        };
        &rest[options.iter().find(has).map_or(0, |it| it.len())..]
    });
    rest.strip_suffix('/').unwrap_or(rest)
}

fn parse_url<'a>(text: &str) -> Option<Value<'a>> {
    let url = url::Url::parse(text).ok()?;
    let copy = |text: &str| Value::from(Text::copy_of(text));
    let query = url.query_pairs().map(|(key, value)| (Text::copy_of(&key), copy(&value)));
    Some(Value::record([
        ("fragment", copy(url.fragment().unwrap_or_default())),
        ("host", copy(&address::normal_host(url.host_str()?)?)),
        ("path", copy(url.path())),
        ("port", url.port_or_known_default().map(i64::from).into()),
        ("query", Map::from_iter(query).into()),
        ("scheme", copy(url.scheme())),
    ]))
}
