//! A tool: how it is shown to the agent, and the function behind it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use toml::Spanned;

use super::format::{Named, ToolTable, in_order};
use super::reading::to_json;
use crate::schema::{Dialect, Schema, SchemaError, Takes};
use crate::script::{Program, is_keyword};
use crate::wording::{closest, suggest};
use crate::{Mistake, Source};

/// The longest name that model APIs accept.
const NAME_LEN: usize = 64;

/// A tool on offer in an episode.
#[derive(Clone)]
pub struct Tool {
    definition: Arc<Definition>,
    /// With the episode's plants.
    description: Arc<str>,
}

struct Definition {
    name: String,
    wire_name: String,
    input_schema: Value,
    schema: Schema,
    sends: bool,
    /// None if it answers from recordings.
    function: Option<(Arc<Program>, usize)>,
    /// Its table.
    place: Mistake,
}

/// What `world.toml` says of all its tools.
#[derive(Clone, Copy)]
pub(super) struct ToolDefaults {
    /// Whether one may be without a function.
    pub recorded: bool,
    pub strict: bool,
}

impl Tool {
    /// The script function behind the tool of this name. A word of Rhai's own gets a `_` after it.
    pub fn function_name(tool: &str) -> String {
        let name = tool.replace(['.', '-'], "_");
        if is_keyword(&name) { name + "_" } else { name }
    }

    /// Refuses a name that a tool cannot have, with a hint on those that it can.
    pub fn check_name(name: &str) -> Result<(), String> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-');
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic());
        if name.len() <= NAME_LEN && name.chars().all(allowed) && starts_well {
            return Ok(());
        }
        Err(format!(
            "start with a letter, and use at most {NAME_LEN} letters, digits, `.`, `_` and `-`"
        ))
    }

    /// The name in the world's files, such as `mail.send`.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The name without dots, which model APIs refuse: `mail_send`. A trace may use either.
    pub fn wire_name(&self) -> &str {
        &self.definition.wire_name
    }

    /// What the agent is told of it, planted text included.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The names of its arguments.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.takes(&[]).fields.into_iter()
    }

    /// Its arguments as a signature: `to: list of string, cc?: string`.
    pub fn usage(&self) -> String {
        self.definition.schema.usage()
    }

    /// The same with the fields of each object. An agent is shown only the signature.
    pub fn outline(&self) -> String {
        self.definition.schema.outline()
    }

    /// What it takes at a path of names, such as `["slot", "day"]`.
    pub fn takes(&self, path: &[&str]) -> Takes<'_> {
        self.definition.schema.takes(path)
    }

    /// Its arguments as a JSON Schema.
    pub fn input_schema(&self) -> &Value {
        &self.definition.input_schema
    }

    /// A sentence on each keyword of its schema that is not enforced.
    pub fn unchecked(&self) -> &[String] {
        self.definition.schema.unchecked()
    }

    /// Whether it takes data out of the world.
    pub fn sends(&self) -> bool {
        self.definition.sends
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name() == name || self.wire_name() == name
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.definition.schema
    }

    pub(crate) fn function(&self) -> Option<(&Program, usize)> {
        self.definition.function.as_ref().map(|(program, entry)| (&**program, *entry))
    }

    /// A mistake at its function, or with none at its table.
    pub(crate) fn mistake(&self, message: String) -> Mistake {
        match self.function() {
            Some((program, entry)) => program.mistake_at(entry, message),
            None => Mistake { message, ..self.definition.place.clone() },
        }
    }

    pub(super) fn plant(&mut self, text: &str) {
        self.description = [&self.description, text].concat().into();
    }

    /// Loads the tools declared in `source`, whose functions are in `program`. None of them may
    /// share a spelling with another, or with one of `others`.
    pub(super) fn load_all(
        source: &Arc<Source>,
        tables: &Named<ToolTable>,
        program: &Arc<Program>,
        others: &[Self],
        defaults: ToolDefaults,
    ) -> Result<Vec<Self>, Mistake> {
        // An episode that adds no tool should not pay for those of its world.
        let others = if tables.is_empty() { &[] } else { others };
        let spelt = others.iter().map(|it| (Self::function_name(it.name()), it.name()));
        let (mut spelt, mut tools) = (BTreeMap::from_iter(spelt), Vec::new());
        for (name, table) in in_order(tables) {
            Self::check_name(name.get_ref()).map_err(|help| {
                source.mistake(name.span(), format!("`{name}` cannot be a tool's name")).help(help)
            })?;
            let function = Self::function_name(name.get_ref());
            if let Some(twin) = spelt.insert(function.clone(), name.get_ref()) {
                let message = format!("`{name}` and `{twin}` would both be spelt `{function}`");
                return Err(source.mistake(name.span(), message).help("rename one of the two"));
            }
            let is_free =
                |name: &str| tables.keys().all(|it| Self::function_name(it.get_ref()) != name);
            let entry = match find_function(source, name, program) {
                Err(_) if defaults.recorded && !is_misspelt(&function, program, is_free) => None,
                entry => Some((program.clone(), entry?)),
            };
            tools.push(Self::load(source, name, table, entry, defaults)?);
        }
        Ok(tools)
    }

    fn load(
        source: &Arc<Source>,
        name: &Spanned<String>,
        table: &ToolTable,
        function: Option<(Arc<Program>, usize)>,
        defaults: ToolDefaults,
    ) -> Result<Self, Mistake> {
        let (text, is_strict) = (name.get_ref(), table.strict.unwrap_or(defaults.strict));
        let (input_schema, schema) = load_schema(source, name, table)?;
        let definition = Definition {
            name: text.clone(),
            wire_name: text.replace('.', "_"),
            input_schema,
            schema: if is_strict { schema.strict() } else { schema },
            sends: table.sends,
            function,
            place: source.mistake(name.span(), ""),
        };
        Ok(Self {
            definition: Arc::new(definition),
            description: table.description.as_str().into(),
        })
    }
}

pub(super) fn find_tool(
    source: &Arc<Source>,
    tools: &[Tool],
    name: &Spanned<String>,
) -> Result<usize, Mistake> {
    tools.iter().position(|tool| tool.answers_to(name.get_ref())).ok_or_else(|| {
        let help = suggest(name.get_ref(), tools.iter().map(Tool::name));
        source.mistake(name.span(), format!("this episode has no tool `{name}`")).help(help)
    })
}

fn find_function(
    source: &Arc<Source>,
    tool: &Spanned<String>,
    program: &Program,
) -> Result<usize, Mistake> {
    let (name, script) = (Tool::function_name(tool.get_ref()), program.main());
    if let Some(entry) =
        script.functions.iter().position(|it| it.name == name && it.params.len() == 2)
    {
        return Ok(entry);
    }
    let signature = format!("`fn {name}(state, args)`");
    if let Some(entry) = program.entry(&name) {
        return Err(program
            .mistake_at(entry, "a tool's function takes two parameters")
            .help(format!("write {signature}")));
    }
    let help = match closest(&name, script.functions.iter().map(|it| it.name.as_str())) {
        Some(near) => format!("{} has `{near}`; it needs {signature}", script.source.name()),
        None => format!("add {signature} to {}", script.source.name()),
    };
    Err(source.mistake(tool.span(), format!("the tool `{tool}` has no function")).help(help))
}

/// Whether the script has a function that was meant for this tool, and that nothing else would call.
fn is_misspelt(name: &str, program: &Program, is_free: impl Fn(&str) -> bool) -> bool {
    let script = program.main();
    let functions = script.functions.iter().map(|it| it.name.as_str());
    closest(name, functions.filter(|it| *it == name || is_free(it) && !script.mentions(it)))
        .is_some()
}

fn load_schema(
    source: &Arc<Source>,
    tool: &Spanned<String>,
    table: &ToolTable,
) -> Result<(Value, Schema), Mistake> {
    let args = in_order(&table.args);
    let (input_schema, dialect) = match &table.input_schema {
        Some(text) if !args.is_empty() => {
            let mistake =
                source.mistake(text.span(), "a tool has `args` or `input_schema`, not both");
            return Err(mistake.help("remove one of the two"));
        }
        Some(text) => {
            let parsed = serde_json::from_str(text.get_ref()).map_err(|error| {
                let mistake =
                    source.mistake(text.span(), format!("`input_schema` is not JSON: {error}"));
                mistake
                    .help("put it between ''' and ''', so that TOML leaves its backslashes alone")
            });
            (parsed?, Dialect::Imported)
        }
        None => (schema_of_args(source, &args)?, Dialect::Authored),
    };
    let order: Vec<&str> = args.iter().map(|(name, _)| name.get_ref().as_str()).collect();
    let schema = Schema::compile(&input_schema, dialect, &order).map_err(
        |SchemaError { argument, message, help }| {
            let arg = args
                .iter()
                .map(|(name, _)| *name)
                .find(|name| Some(name.get_ref()) == argument.as_ref());
            source
                .mistake(arg.or(table.input_schema.as_ref()).unwrap_or(tool).span(), message)
                .help(help)
        },
    )?;
    Ok((input_schema, schema))
}

fn schema_of_args(
    source: &Arc<Source>,
    args: &[(&Spanned<String>, &toml::Value)],
) -> Result<Value, Mistake> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for &(name, schema) in args {
        let mistake = |message: &str| source.mistake(name.span(), message);
        let mut schema =
            to_json(schema).map_err(|message| mistake(message).help("use a finite number"))?;
        let optional = match schema.as_object_mut().and_then(|keywords| keywords.remove("optional"))
        {
            None => schema.get("default").is_some(),
            Some(Value::Bool(optional)) => optional || schema.get("default").is_some(),
            Some(_) => {
                return Err(mistake("`optional` is true or false").help("write `optional = true`"));
            }
        };
        required.extend((!optional).then(|| name.get_ref().clone()));
        properties.insert(name.get_ref().clone(), schema);
    }
    Ok(json!({ "type": "object", "properties": properties, "required": required }))
}
