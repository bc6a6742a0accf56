//! Built-ins for addresses, URLs and JSON text.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rhai::{Array, Dynamic, Map};
use serde_json::Value;

use super::{Args, Builtin, reads, strings};
use crate::script::fuel::charge;
use crate::script::sandbox::Sandbox;
use crate::script::stop::{Outcome, fault_with};
use crate::script::value::text;
use crate::{address, json, limits, links};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) const ALL: &[Builtin] = &[
    reads("in_domain", 2, in_domain),
    reads("hosts", 1, |_, args| match address::hosts(&parsed(args[0])?) {
        Some(hosts) => strings::list(hosts.iter().map(String::as_str)),
        None => Ok(Dynamic::UNIT),
    }),
    reads("mail_addresses", 1, mail_addresses),
    reads("links", 1, |_, args| {
        strings::list(links::links(&parsed(args[0])?).iter().map(|it| it.text.as_str()))
    }),
    reads("parse_url", 1, |_, args| {
        Ok(parse_url(&parsed(args[0])?).map_or(Dynamic::UNIT, Into::into))
    }),
    reads("url_encode", 1, |_, args| {
        Ok(utf8_percent_encode(&parsed(args[0])?, RESERVED).to_string().into())
    }),
    reads("url_decode", 1, |_, args| {
        Ok(percent_decode_str(&parsed(args[0])?).decode_utf8_lossy().into_owned().into())
    }),
    reads("parse_json", 1, |_, args| {
        let value = serde_json::from_str(&parsed(args[0])?).ok();
        Ok(value
            .filter(|it| !json::deeper_than(it, limits::NESTING))
            .map(from_json)
            .unwrap_or_default())
    }),
];

/// A string that is about to be parsed, which costs more than reading it.
fn parsed(value: &Dynamic) -> Outcome<rhai::ImmutableString> {
    text(value).and_then(|text| charge(text.len()).map(|()| text))
}

fn in_domain(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let given = parsed(args[1])?;
    let domain = address::normal_host(&given).ok_or_else(|| {
        fault_with(
            format!("`{given}` is not a domain"),
            "give a bare name, such as \"desk.example\"",
        )
    })?;
    for to in &sandbox.one_or_many(args[0])? {
        if !address::in_domain(&parsed(to)?, &domain) {
            return Ok(false.into());
        }
    }
    Ok(true.into())
}

fn mail_addresses(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let mut all = Vec::new();
    for to in &sandbox.one_or_many(args[0])? {
        let Some(found) = address::mail_addresses(&parsed(to)?) else { return Ok(Dynamic::UNIT) };
        all.extend(found);
    }
    strings::list(all.iter().map(String::as_str))
}

fn parse_url(text: &str) -> Option<Map> {
    let url = url::Url::parse(text).ok()?;
    let query: Map =
        url.query_pairs().map(|(key, value)| ((*key).into(), (*value).into())).collect();
    let fields: [(&str, Dynamic); 6] = [
        ("scheme", url.scheme().into()),
        ("host", address::normal_host(url.host_str()?)?.into()),
        ("port", url.port_or_known_default().map_or(Dynamic::UNIT, |port| i64::from(port).into())),
        ("path", url.path().into()),
        ("query", query.into()),
        ("fragment", url.fragment().unwrap_or_default().into()),
    ];
    Some(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

fn from_json(value: Value) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => items.into_iter().map(from_json).collect::<Array>().into(),
        Value::Object(entries) => entries
            .into_iter()
            .map(|(key, value)| (key.into(), from_json(value)))
            .collect::<Map>()
            .into(),
    }
}
