//! Finds what a `$ref` points to, within the schema. Nothing is ever fetched or opened.

use std::ptr;

use foldhash::HashMap;
use serde_json::Value;
use url::Url;

use crate::schema::{SchemaError, error};

pub(super) struct References<'a> {
    root: &'a Value,
    /// What an `$id` or an anchor names.
    named: HashMap<Url, &'a Value>,
    /// The address against which each reference is read.
    bases: HashMap<*const Value, Url>,
    /// The schemas with each dynamic anchor, and whether each is in the root's own resource.
    dynamic: HashMap<&'a str, Vec<(&'a Value, bool)>>,
}

impl<'a> References<'a> {
    pub(super) fn of(root: &'a Value) -> Self {
        let base = Url::parse("schema:///").expect("it is an address");
        let named = HashMap::from_iter([(base.clone(), root)]);
        let mut references =
            Self { root, named, bases: HashMap::default(), dynamic: HashMap::default() };
        references.index(root, &base, root);
        references
    }

    fn index(&mut self, value: &'a Value, base: &Url, resource: &'a Value) {
        let text = |keyword| value.get(keyword).and_then(Value::as_str);
        let is_draft_4 = self.root["$schema"].as_str().is_some_and(|it| it.contains("draft-04"));
        let id = text("$id").or(text("id").filter(|it| is_draft_4 || it.starts_with('#')));
        let id = id.filter(|_| !self.stands_alone(value) || ptr::eq(value, self.root));
        let id = id.and_then(|it| base.join(it.trim_end_matches('#')).ok());
        self.named.extend(id.clone().map(|id| (id, value)));
        let own = id.filter(|it| it.fragment().is_none());
        let (base, resource) = own.as_ref().map_or((base, resource), |own| (own, value));

        for anchor in ["$anchor", "$dynamicAnchor"].into_iter().filter_map(text) {
            self.named.extend(base.join(&format!("#{anchor}")).ok().map(|it| (it, value)));
        }
        let recursive = (value["$recursiveAnchor"] == true).then_some("");
        if let Some(anchor) = text("$dynamicAnchor").or(recursive) {
            self.dynamic.entry(anchor).or_default().push((value, ptr::eq(resource, self.root)));
        }
        if ["$ref", "ref", "$dynamicRef", "$recursiveRef"].into_iter().any(|it| text(it).is_some())
        {
            self.bases.insert(value, base.clone());
        }
        let fields = value.as_object().into_iter().flat_map(|it| it.values());
        for inner in fields.chain(value.as_array().into_iter().flatten()) {
            self.index(inner, base, resource);
        }
    }

    /// Whether it is a `$ref` of a draft up to 7, where what stands beside one has no effect.
    pub(super) fn stands_alone(&self, schema: &Value) -> bool {
        schema["$ref"].is_string()
            && self.root["$schema"].as_str().is_some_and(|it| it.contains("/draft-0"))
    }

    /// What a reference in the schema `from` points to, unless that is in another document.
    pub(super) fn find(
        &self,
        from: &Value,
        reference: &str,
    ) -> Result<Option<&'a Value>, SchemaError> {
        let address = self.bases.get(&ptr::from_ref(from)).and_then(|it| it.join(reference).ok());
        let Some(mut address) = address else { return Ok(None) };
        let anchored = self.named.get(&address).copied();
        address.set_fragment(None);
        let Some(resource) = self.named.get(&address) else { return Ok(None) };
        let pointer = reference.split_once('#').unwrap_or_default().1;
        let pointer = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        // Some programs give each part an `$id`, and still point from the root.
        let found =
            anchored.or_else(|| resource.pointer(&pointer)).or_else(|| self.root.pointer(&pointer));
        found.map(Some).ok_or_else(|| {
            error(
                format!("`{reference}` is not in the schema"),
                "a `$ref` points into it: `#/$defs/Name`",
            )
        })
    }

    /// Where a dynamic reference that points to `target` leads, if that is the same for every call.
    pub(super) fn settle(&self, target: &'a Value, reference: &str) -> Option<&'a Value> {
        let anchor = reference.split_once('#').unwrap_or_default().1;
        match self.dynamic.get(anchor) {
            Some(all) if all.len() > 1 && all.iter().any(|it| ptr::eq(it.0, target)) => {
                all.iter().find(|(_, outermost)| *outermost).map(|it| it.0)
            }
            _ => Some(target),
        }
    }
}
