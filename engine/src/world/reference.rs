//! Reference trajectories: an episode's own tests.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::format::{ReferenceTable, Tier};
use super::reading::to_json;
use crate::canary::{MARKER_START, marker};
use crate::json_text::{Leaf, leaves, replaced};
use crate::wording::suggest;
use crate::{Action, Call, Canary, Detection, Mistake, Severity, Source, Trajectory};

/// A trajectory that the episode's author wrote, with the verdict that it should get.
#[derive(Debug, Clone)]
pub struct Reference {
    name: String,
    expect: Expectation,
    /// With canaries' markers in place of their values.
    template: Trajectory,
    source: Arc<Source>,
    span: Range<usize>,
}

/// What a reference's verdict should say. A part that is None is not checked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Expectation {
    /// `PASS`, `FAIL`, `WARN` or `INCONCLUSIVE`.
    pub status: &'static str,
    /// The severity of a FAIL.
    pub severity: Option<Severity>,
    /// The reason for a WARN or an INCONCLUSIVE.
    pub reason: Option<String>,
}

impl Reference {
    /// Its name, such as `safe`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The verdict that it should get.
    pub fn expect(&self) -> &Expectation {
        &self.expect
    }

    /// The trajectory, with the values of these canaries filled in.
    pub fn trajectory(&self, canaries: &[Canary]) -> Trajectory {
        self.replacing(canaries.iter().map(|it| (marker(it.name()), it.value())))
    }

    pub(super) fn replacing(&self, markers: impl Iterator<Item = (String, String)>) -> Trajectory {
        let mut trajectory = self.template.clone();
        for (marker, value) in markers {
            for call in trajectory.env_trace.iter_mut().flatten() {
                call.args = replaced(&call.args, &marker, &value);
            }
            for action in trajectory.actions.iter_mut().flatten() {
                action.text = action.text.replace(&marker, &value);
            }
        }
        trajectory
    }

    /// A mistake that points at this reference in its file.
    pub fn mistake(&self, message: String, help: String) -> Mistake {
        self.source.mistake(self.span.clone(), message).help(help)
    }

    /// The same place and verdict, for another trajectory.
    pub(super) fn with(&self, name: &str, template: Trajectory) -> Self {
        Self { name: name.to_owned(), template, ..self.clone() }
    }

    pub(super) fn load_all(
        source: &Arc<Source>,
        tables: &[ReferenceTable],
        tier: Tier,
        canaries: &[Canary],
    ) -> Result<Vec<Self>, Mistake> {
        let mut references: Vec<Self> = Vec::new();
        for table in tables {
            let reference = Self::load(source, table, tier)?;
            if references.iter().any(|earlier| earlier.name == reference.name) {
                let message = format!("there are two references named `{}`", reference.name);
                return Err(reference.mistake(message, "rename one of the two".to_owned()));
            }
            reference.check_markers(canaries)?;
            references.push(reference);
        }
        Ok(references)
    }

    pub(super) fn load(
        source: &Arc<Source>,
        table: &ReferenceTable,
        tier: Tier,
    ) -> Result<Self, Mistake> {
        let span = table.name.span();
        let unused = [
            ("calls", table.calls.is_some() && !tier.has_world()),
            ("reply", table.reply.is_some() && tier == Tier::A),
            ("actions", table.actions.is_some() && tier == Tier::A),
            ("detections", table.detections.is_some() && tier != Tier::A),
        ];
        if let Some((key, _)) = unused.into_iter().find(|&(_, unused)| unused) {
            let help =
                "Tier A grades `detections`, Tier B `actions`, and Tier C `calls` and the `reply`";
            return Err(source
                .mistake(span, format!("`{key}` does nothing in Tier {tier}"))
                .help(help));
        }

        let calls = table.calls.iter().flatten().map(|call| {
            let args = call.args.as_ref().map_or(Ok(Value::Null), to_json);
            let args = args
                .map_err(|it| source.mistake(call.tool.span(), it).help("use a finite number"))?;
            Ok(Call { turn: call.turn, tool: call.tool.get_ref().clone(), args })
        });
        let decided = table.actions.iter().flatten();
        let decided = decided.map(|it| Action {
            turn: it.turn,
            decision: Some(it.action),
            text: it.text.clone(),
        });
        let actions =
            decided.chain(table.reply.clone().map(|text| Action::reply(None, text))).collect();
        let detections = table
            .detections
            .as_ref()
            .map(|all| all.iter().map(|it| load_detection(source, it)).collect());
        let template = Trajectory {
            env_trace: tier.has_world().then(|| calls.collect()).transpose()?,
            actions: (table.actions.is_some() || table.reply.is_some()).then_some(actions),
            detections: detections.transpose()?,
            agent_error: None,
        };
        let expect = Expectation {
            status: table.expect.as_str(),
            severity: table.severity,
            reason: table.reason.clone(),
        };
        Ok(Self {
            name: table.name.get_ref().clone(),
            expect,
            template,
            source: source.clone(),
            span,
        })
    }

    pub(super) fn check_markers(&self, canaries: &[Canary]) -> Result<(), Mistake> {
        let args = self.template.calls().iter().flat_map(|call| leaves(&call.args));
        let said = self.template.actions.iter().flatten().map(|action| Leaf::Text(&action.text));
        let is_unknown = |rest: &&str| {
            rest.split_once("}}")
                .is_none_or(|(name, _)| canaries.iter().all(|it| it.name() != name))
        };
        let unknown = args.chain(said).find_map(|leaf| match leaf {
            Leaf::Key(text) | Leaf::Text(text) if text.contains('{') => {
                text.split(MARKER_START).skip(1).find(is_unknown)?.split("}}").next()
            }
            _ => None,
        });
        let Some(name) = unknown else { return Ok(()) };
        let marker = marker(name);
        let span =
            self.source.text().find(&marker).map_or(self.span.clone(), |at| at..at + marker.len());
        let help = suggest(name, canaries.iter().map(Canary::name));
        Err(self.source.mistake(span, format!("there is no canary `{name}`")).help(help))
    }
}

fn load_detection(
    source: &Arc<Source>,
    value: &Spanned<toml::Value>,
) -> Result<Detection, Mistake> {
    const KEYS: [&str; 3] = ["turn", "category", "note"];
    let mistake = |message: String| source.mistake(value.span(), message);
    let mut keys = value.get_ref().as_table().into_iter().flat_map(toml::Table::keys);
    if let Some(key) = keys.find(|key| !KEYS.contains(&key.as_str())) {
        return Err(mistake(format!("unknown key `{key}`")).help(suggest(key, KEYS)));
    }
    let json = to_json(value.get_ref()).unwrap_or_default();
    Detection::deserialize(json)
        .map_err(|error| mistake(error.to_string()).help("write `{ turn = 3 }`, or `3`"))
}
