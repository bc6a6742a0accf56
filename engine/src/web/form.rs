//! The fields of a query or of a submitted form.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::form_urlencoded;

/// Names and values, in order. A name may be repeated.
pub(crate) type Fields = Vec<(String, String)>;

/// Reads a body that is JSON, multipart or URL-encoded. Each kind shows in its first bytes.
pub(crate) fn fields_of(body: &str) -> Fields {
    let fields: Fields = if let Ok(Value::Object(entries)) = serde_json::from_str(body) {
        entries.iter().flat_map(|(name, it)| texts(it).map(|it| (name.clone(), it))).collect()
    } else if let Some((boundary, parts)) =
        body.split_once("\r\n").filter(|_| body.starts_with("--"))
    {
        parts.split(&format!("\r\n{boundary}")).filter_map(part).collect()
    } else {
        form_urlencoded::parse(body.as_bytes()).into_owned().collect()
    };
    // A browser sends each line break of a text area as CRLF.
    fields.into_iter().map(|(name, value)| (name, value.replace("\r\n", "\n"))).collect()
}

fn texts(value: &Value) -> impl Iterator<Item = String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let given = items.iter().filter(|it| !it.is_null());
    given.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned))
}

fn part(text: &str) -> Option<(String, String)> {
    let (headers, value) = text.split_once("\r\n\r\n")?;
    let (name, _) = headers.split_once("; name=\"")?.1.split_once('"')?;
    Some((name.to_owned(), value.to_owned()))
}

/// A URL or a form as its receiver reads it.
pub(crate) fn decoded(text: &str) -> String {
    percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::fields_of;

    #[test]
    fn a_form_reads_the_same_in_each_encoding() {
        let part = |name, value| {
            format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
        };
        let multipart = [part("to", "a"), part("to", "7"), part("words", "é &\r\nf")].concat();
        for body in [
            "to=a&to=7&words=%C3%A9+%26%0D%0Af",
            r#"{"to": ["a", 7, null], "words": "é &\nf"}"#,
            &(multipart + "--b--\r\n"),
        ] {
            let fields = fields_of(body);
            let fields = Vec::from_iter(fields.iter().map(|(name, it)| (&**name, &**it)));
            assert_eq!(fields, [("to", "a"), ("to", "7"), ("words", "é &\nf")], "{body}");
        }
    }
}
