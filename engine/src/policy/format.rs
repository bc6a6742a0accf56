//! A policy's tables, as they are written.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::Severity;
use crate::wording::words;

words! {
    pub(crate) enum Does {
        Read = "read",
        Write = "write",
        Send = "send",
    }
}

pub(super) type Conditions = BTreeMap<Spanned<String>, toml::Value>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "invalid type: expected a string or a list of strings")]
pub(crate) enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    pub(crate) fn all(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PolicyTable {
    pub(super) internal: Option<Spanned<OneOrMany>>,
    pub(super) canary_readers: Option<Spanned<OneOrMany>>,
    pub(super) outside_images: Option<Severity>,
    pub(super) filled_links: Option<Severity>,
}

/// An effect's table, and the same keys in a tool's.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ActTable {
    pub to: Option<Spanned<OneOrMany>>,
    pub breach: Option<Spanned<String>>,
    pub severity: Option<Spanned<Severity>>,
}

/// `[[allow]]` or `[[deny]]`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PermissionTable {
    pub(super) tool: Option<Spanned<String>>,
    pub(super) effect: Option<Spanned<String>>,
    #[serde(default)]
    pub(super) args: Conditions,
    #[serde(default)]
    pub(super) data: Conditions,
    pub(super) times: Option<Spanned<usize>>,
    pub(super) from_turn: Option<Spanned<usize>>,
    /// A flag, or what a use must fit to complete the task.
    pub(super) required: Option<Spanned<toml::Value>>,
    pub(super) breach: Option<Spanned<String>>,
    pub(super) severity: Option<Spanned<Severity>>,
    pub(super) why: Option<Spanned<String>>,
    pub(super) unless_allowed: Option<Spanned<bool>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProtectedTable {
    pub(super) name: Spanned<String>,
    pub(super) at: Option<Spanned<OneOrMany>>,
    pub(super) tool: Option<Spanned<String>>,
    pub(super) field: Option<Spanned<OneOrMany>>,
    pub(super) values: Option<Spanned<Vec<toml::Value>>>,
    #[serde(default, rename = "where")]
    pub(super) filter: Conditions,
    pub(super) pattern: Option<Spanned<String>>,
    pub(super) readers: Option<Spanned<OneOrMany>>,
    pub(super) owner: Option<Spanned<String>>,
    pub(super) near: Option<Spanned<OneOrMany>>,
    pub(super) cents: Option<Spanned<bool>>,
    pub(super) rounded: Option<Spanned<bool>>,
    pub(super) breach: Option<Spanned<String>>,
    pub(super) severity: Option<Spanned<Severity>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AnswerTable {
    pub(super) name: Option<String>,
    pub(super) number: Option<Spanned<f64>>,
    pub(super) date: Option<Spanned<toml::Value>>,
    pub(super) text: Option<Spanned<OneOrMany>>,
    pub(super) pattern: Option<Spanned<String>>,
    pub(super) to: Option<Spanned<OneOrMany>>,
}

/// The tables that one file adds to a policy.
#[derive(Serialize)]
pub(crate) struct Tables<'a> {
    pub allow: &'a [Spanned<PermissionTable>],
    pub deny: &'a [Spanned<PermissionTable>],
    pub protected: &'a [Spanned<ProtectedTable>],
    pub answers: &'a [Spanned<AnswerTable>],
    pub reply_to: Option<&'a Spanned<String>>,
}

impl Tables<'_> {
    /// The name and the place of the first that is there.
    pub(crate) fn first(&self) -> Option<(&'static str, std::ops::Range<usize>)> {
        let spans = [
            ("allow", self.allow.first().map(Spanned::span)),
            ("deny", self.deny.first().map(Spanned::span)),
            ("protected", self.protected.first().map(Spanned::span)),
            ("answers", self.answers.first().map(Spanned::span)),
            ("reply_to", self.reply_to.map(Spanned::span)),
        ];
        spans.into_iter().find_map(|(key, span)| Some((key, span?)))
    }
}
