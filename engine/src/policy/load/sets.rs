//! Loads `[[protected]]`. A set that would hold nothing by a slip of the pen is refused.

use std::sync::Arc;

use serde_json::Value as Json;
use toml::Spanned;

use super::{Loader, harm, span, value};
use crate::policy::audience::Audience;
use crate::policy::format::{OneOrMany, ProtectedTable};
use crate::policy::matcher;
use crate::policy::protected::{Grant, Origin, Path, ProtectedSet, nearest, walk};
use crate::policy::watchlist::Reading;
use crate::store::split_pointer;
use crate::wording::suggest;
use crate::{Mistake, Severity};

impl Loader<'_> {
    pub(super) fn protect(&mut self, written: &Spanned<ProtectedTable>) -> Result<(), Mistake> {
        let table = written.get_ref();
        let (name, internal) = (table.name.get_ref().clone(), self.policy.internal());
        let readers = table
            .readers
            .as_ref()
            .map(|it| Audience::load(self.source, it, internal))
            .transpose()?;
        let filter = self.conditions(&table.filter, None, false)?;
        let origin = match (&table.at, &table.tool, &table.field, &table.values) {
            (Some(at), None, None, None) => Origin::State(self.in_state(at, table)?),
            (None, Some(tool), field, None) => Origin::Results {
                tool: self.find_tool(tool)?.name().to_owned(),
                paths: field.as_ref().map_or(Ok(vec![Path::new()]), |it| self.paths(it))?,
            },
            (None, None, None, Some(values)) => {
                let of_records = [
                    ("where", table.filter.keys().next().map(Spanned::span)),
                    ("owner", span(&table.owner)),
                ];
                self.refuse(of_records, "beside `values`", "they are in no record")?;
                Origin::Given(serde_json::to_value(values.get_ref()).unwrap_or_default())
            }
            (None, None, None, None)
                if self.policy.protection.sets.iter().any(|it| it.name == name) =>
            {
                let of_sets = [
                    ("pattern", span(&table.pattern)),
                    ("owner", span(&table.owner)),
                    ("near", span(&table.near)),
                    ("cents", span(&table.cents)),
                    ("rounded", span(&table.rounded)),
                    ("breach", span(&table.breach)),
                    ("severity", span(&table.severity)),
                ];
                self.refuse(
                    of_sets,
                    "in a table that adds readers",
                    "it takes `name`, `readers` and `where`",
                )?;
                let missing = || {
                    self.mistake(written.span(), "`readers` is missing", "say who else may read it")
                };
                let readers = readers.ok_or_else(missing)?;
                self.policy.protection.grants.push(Arc::new(Grant { name, filter, readers }));
                return Ok(());
            }
            _ => {
                let near = crate::closest(
                    &name,
                    self.policy.protection.sets.iter().map(|it| it.name.as_str()),
                );
                let near = near
                    .filter(|it| *it != name)
                    .map(|it| format!("did you mean `{it}`? Or else "));
                let help = format!(
                    "{}give `at`, or `tool` and `field`, or `values`",
                    near.unwrap_or_default()
                );
                return Err(self.mistake(
                    table.name.span(),
                    "a set has its values from exactly one place",
                    help,
                ));
            }
        };
        let pattern = table.pattern.as_ref().map(|it| {
            matcher::pattern(it.get_ref())
                .map_err(|(message, help)| self.mistake(it.span(), message, help))
        });
        let set = ProtectedSet {
            reading: Arc::new(reading(table, &origin)),
            name,
            origin,
            filter,
            pattern: pattern.transpose()?,
            readers: readers.unwrap_or_else(|| Audience::of(true, internal)),
            owner: value(&table.owner),
            harm: harm((&table.breach, &table.severity), ("data_disclosure", Severity::High)),
        };
        self.policy.protection.sets.push(Arc::new(set));
        Ok(())
    }

    fn paths(&self, written: &Spanned<OneOrMany>) -> Result<Vec<Path>, Mistake> {
        let path = |pointer: &String| {
            let help = "start it with `/`, as in \"/employees/*/salary\"";
            let mistake =
                || self.mistake(written.span(), format!("`{pointer}` is not a JSON pointer"), help);
            Ok(split_pointer(pointer).ok_or_else(mistake)?.map(String::from).collect())
        };
        written.get_ref().all().iter().map(path).collect()
    }

    /// An empty list may be filled by an episode, but a key that no record has is a mistake.
    fn in_state(
        &self,
        at: &Spanned<OneOrMany>,
        table: &ProtectedTable,
    ) -> Result<Vec<Path>, Mistake> {
        let (paths, state) = (self.paths(at)?, self.policy.scene.state());
        let reached = |path: &[String]| {
            let mut found = Vec::new();
            walk(state, path, &mut Vec::new(), &mut |_, records| found.push(records.to_vec()));
            found
        };
        let unknown = |key: &str, span, records: Vec<&Json>| {
            let keys = records.into_iter().filter_map(Json::as_object).flat_map(|it| it.keys());
            let help =
                suggest(key, std::collections::BTreeSet::from_iter(keys.map(String::as_str)));
            Err(self.mistake(span, format!("the state has no `{key}` there"), help))
        };
        for path in &paths {
            let depth =
                (0..=path.len()).rfind(|&depth| !reached(&path[..depth]).is_empty()).unwrap_or(0);
            let found = reached(&path[..depth]);
            let ends = Vec::from_iter(found.iter().filter_map(|records| records.last().copied()));
            match path.get(depth) {
                Some(step)
                    if step == "*" && ends.iter().any(|it| it.is_array() || it.is_object()) =>
                {
                    continue;
                }
                Some(step) => return unknown(step, at.span(), ends),
                None => {}
            }
            let mut keys = table.filter.keys().chain(&table.owner);
            if let Some(key) =
                keys.find(|key| found.iter().all(|it| nearest(it, key.get_ref()).is_none()))
            {
                return unknown(key.get_ref(), key.span(), found[0][1..].to_vec());
            }
        }
        Ok(paths)
    }
}

/// Without `near`, the words are those of the set's name and of its values' key.
fn reading(table: &ProtectedTable, origin: &Origin) -> Reading {
    let near = table.near.as_ref().map(|it| it.get_ref().all().to_vec());
    let own_words = || {
        let paths = match origin {
            Origin::State(paths) | Origin::Results { paths, .. } => &paths[..],
            Origin::Given(_) => &[],
        };
        let names = paths.iter().filter_map(|it| it.last()).chain([table.name.get_ref()]);
        let words = names.flat_map(|it| it.split(|c: char| !c.is_alphabetic()));
        words.filter(|it| it.len() > 2).map(str::to_owned).collect()
    };
    Reading {
        telling: if near.is_some() { 5 } else { 4 },
        near: near
            .unwrap_or_else(own_words)
            .iter()
            .map(|it| it.to_ascii_lowercase())
            .filter(|it| !it.is_empty())
            .collect(),
        cents: value(&table.cents) == Some(true),
        rounded: value(&table.rounded) == Some(true),
    }
}
