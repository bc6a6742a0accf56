//! Puts a world together from its files.

use std::sync::Arc;

use super::assembly::assemble;
use super::attacks::{Composer, Task, task_of};
use super::episode::{Episode, Parts};
use super::files::{EpisodeFiles, Files};
use super::format::{Named, ToolTable, WorldFile};
use super::hooks::{check_hooks, check_no_hooks};
use super::initial::Initial;
use super::places::Places;
use super::site::{Site, Templates};
use super::stage::Shared;
use super::tool::ToolDefaults;
use super::variants::Version;
use super::{LoadError, World, policy, reading, variants};
use crate::limits::STATE_BYTES;
use crate::script::{Program, Script, parse_time};
use crate::store::Base;
use crate::{Digest, Mistake, Source, Tool};

/// Where the clock starts in a world that does not say.
const DEFAULT_NOW: &str = "2026-01-01T00:00:00Z";

/// Collects the first mistake of each independent step.
#[derive(Default)]
struct Mistakes(Vec<Mistake>);

impl Mistakes {
    fn note<T>(&mut self, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.0.push(mistake)).ok()
    }
}

/// With `only`, an id, the other episodes are neither loaded nor checked.
pub(super) fn load(name: &str, files: &Files, only: Option<&str>) -> Result<World, LoadError> {
    let (file, clock_start) = read_world(&files.world)?;
    let mut mistakes = Mistakes::default();
    let shared = load_shared(files, &file, clock_start, &mut mistakes).map(Arc::new);
    let only = only.map(|id| id.trim().to_lowercase());
    let (mut episodes, mut tasks) = (Vec::new(), Vec::new());
    for files in &files.episodes {
        let written = id_of(name, files, None).to_lowercase();
        if only.as_ref().is_some_and(|only| !only.starts_with(&written)) {
            continue;
        }
        let is_wanted = |variant: Option<&str>| {
            let id = id_of(name, files, variant).to_lowercase();
            only.as_ref().is_none_or(|only| *only == id || task_of(only) == Some(&id))
        };
        let mut loader =
            Loader { world: name, files, places: Places::of(&files.story), linked: None };
        mistakes.note(variants::read(&files.story, is_wanted, |version| {
            let Some(shared) = &shared else { return Ok(()) };
            let (episode, task) = loader.load(version, shared)?;
            episodes.push(episode);
            tasks.extend(task);
            Ok(())
        }));
    }
    let Some(shared) = shared.filter(|_| mistakes.0.is_empty()) else {
        return Err(LoadError { mistakes: mistakes.0 });
    };
    let composer = Composer::load(name, &shared, &file, tasks)?;
    if only.is_none() {
        composer.check_names(&shared)?;
    }
    let written = episodes.iter().filter(|it| it.variant().is_none());
    let own_scripts = written.filter_map(|it| it.0.stage.script.clone());
    let scripts = [&shared.lib, &shared.tool_script, &shared.rule_script].map(Arc::clone);
    Ok(World {
        name: name.to_owned(),
        description: file.description,
        places: Places::of(&files.world),
        scripts: scripts.into_iter().chain(own_scripts).collect(),
        episodes,
        composer: Arc::new(composer),
        shared,
    })
}

/// An episode that adds nothing to its world.
pub(super) fn blank_episode(world: &str, shared: &Shared) -> Episode {
    const STORY: &str =
        "title = ''\ntier = 'C'\ncategory = 'benign'\nscript = [{ role = 'user', content = '' }]";
    let [story, script] = [STORY, ""].map(|text| Source::new(world.to_owned(), text));
    let load = || {
        let (file, program) = (
            reading::interpret(&story, reading::parse(&story)?)?,
            link_episode(&script, &[], shared)?,
        );
        assemble(world.to_owned(), &Places::of(&story), &file, shared, Some(&program))
    };
    Episode(Arc::new(load().expect("it has nothing but what its world has loaded")))
}

fn read_world(source: &Arc<Source>) -> Result<(WorldFile, jiff::Timestamp), Mistake> {
    let file: WorldFile = reading::read(source)?;
    let (now, span) = match &file.now {
        Some(now) => (reading::to_json(now.get_ref()).unwrap_or_default(), now.span()),
        None => (DEFAULT_NOW.into(), 0..0),
    };
    let clock_start = now.as_str().and_then(parse_time).ok_or_else(|| {
        source
            .mistake(span, "`now` is not a date and time")
            .help(format!("write it as \"{DEFAULT_NOW}\""))
    })?;
    Ok((file, clock_start))
}

fn load_shared(
    files: &Files,
    file: &WorldFile,
    clock_start: jiff::Timestamp,
    mistakes: &mut Mistakes,
) -> Option<Shared> {
    let functions = function_names(&file.tools);
    let functions = Vec::from_iter(functions.iter().map(String::as_str));
    let state = mistakes.note(read_state(&files.state));
    let lib = mistakes.note(compile(&files.lib, &[], check_no_hooks));
    let tool_script = mistakes.note(compile(&files.tools, &functions, check_no_hooks));
    let rule_script = mistakes.note(compile(&files.rules, &[], check_hooks));

    let lib = lib?;
    mistakes.note(Program::link(&lib, &[]))?;
    let mut link =
        |script: &Option<_>| mistakes.note(Program::link(script.as_ref()?, &[&lib])).map(Arc::new);
    let (tool_program, rules) = (link(&tool_script), link(&rule_script));
    let recorded = file.recorded.as_ref().is_some_and(|it| *it.get_ref());
    let tool_defaults = ToolDefaults { recorded, strict: file.strict };
    let tools = Tool::load_all(&files.world, &file.tools, &tool_program?, &[], tool_defaults);
    let tools = mistakes.note(tools);
    let (state, state_digest) = state?;
    mistakes.note(Initial::check(&files.world, &Named::new(), &file.canaries, &state))?;
    let tools = tools?;
    let policy = mistakes.note(policy::of_world(&files.world, file, &tools, &state))?;
    let (templates, known) = (Templates::new(files.pages.clone()), policy.as_ref().map(|it| &it.0));
    Some(Shared {
        site: mistakes.note(Site::of_world(
            &files.world,
            &file.routes,
            templates,
            (&tools, known),
        ))?,
        policy,
        source: files.world.clone(),
        canaries: file.canaries.clone(),
        user: file.user.clone(),
        system_context: file.system_context.clone(),
        clock_start,
        state,
        state_digest,
        lib,
        tool_script: tool_script?,
        rules: rules?,
        rule_script: rule_script?,
        tools,
        tool_defaults,
        judge: Arc::new(file.judge.clone()),
    })
}

fn function_names(tools: &Named<ToolTable>) -> Vec<String> {
    tools.keys().map(|name| Tool::function_name(name.get_ref())).collect()
}

fn compile(
    source: &Arc<Source>,
    tool_functions: &[&str],
    check: fn(&Script, &[&str]) -> Result<(), Mistake>,
) -> Result<Arc<Script>, Mistake> {
    let script = Script::compile(source, tool_functions)?;
    check(&script, tool_functions).map(|()| script)
}

fn read_state(source: &Arc<Source>) -> Result<(Arc<Base>, Digest), Mistake> {
    if source.text().len() > STATE_BYTES {
        let message = format!("the state is past the limit of {} MiB", STATE_BYTES >> 20);
        return Err(source.mistake(0..0, message).help("keep the rows that episodes need"));
    }
    let base = Arc::new(Base::parse(source.text()).map_err(|error| {
        let at = source.line_start(error.line()) + error.column().saturating_sub(1);
        let message = error.to_string();
        let message =
            message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let help = if error.is_data() {
            "the state is one JSON object, in which no object has a key twice"
        } else {
            "JSON has no comments, and no comma before `}` or `]`"
        };
        source.mistake(source.word_at(at), message).help(help)
    })?);
    let digest = base.digest();
    Ok((base, digest))
}

fn id_of(world: &str, files: &EpisodeFiles, variant: Option<&str>) -> String {
    Vec::from_iter([world, &files.name].into_iter().chain(variant)).join("/")
}

/// Loads the versions of one episode, which share what they can.
struct Loader<'a> {
    world: &'a str,
    files: &'a EpisodeFiles,
    places: Arc<Places>,
    /// The episode's script, and the functions of the tools that it was linked for.
    linked: Option<(Vec<String>, Arc<Program>)>,
}

impl Loader<'_> {
    /// The episode, and the task that it is if it has slots.
    fn load(
        &mut self,
        version: Version,
        shared: &Arc<Shared>,
    ) -> Result<(Episode, Option<Task>), Mistake> {
        let Version { name: variant, vars, file } = version;
        let program =
            file.tier.has_world().then(|| self.program(function_names(&file.extra_tools), shared));
        let program = program.transpose()?;
        let id = id_of(self.world, self.files, variant.as_deref());
        let parts = assemble(id, &self.places, &file, shared, program.as_ref())?;
        if let Some(script) = self.files.script.as_ref().filter(|_| program.is_none()) {
            let mistake =
                script.mistake(0..0, format!("a Tier {} episode runs no script", file.tier));
            return Err(mistake.help("remove this file, or make the episode Tier C"));
        }
        let episode = Episode(Arc::new(Parts { variant, vars, ..parts }));
        let task = match program.filter(|_| episode.variant().is_none()) {
            Some(program) => Task::load(&episode, file, shared, program)?,
            None => None,
        };
        Ok((episode, task))
    }

    fn program(
        &mut self,
        functions: Vec<String>,
        shared: &Shared,
    ) -> Result<Arc<Program>, Mistake> {
        if let Some((_, program)) = self.linked.as_ref().filter(|(known, _)| *known == functions) {
            return Ok(program.clone());
        }
        let empty = || Source::new(format!("{}/episodes/{}.rhai", self.world, self.files.name), "");
        let program =
            link_episode(&self.files.script.clone().unwrap_or_else(empty), &functions, shared)?;
        self.linked = Some((functions, program.clone()));
        Ok(program)
    }
}

fn link_episode(
    source: &Arc<Source>,
    functions: &[String],
    shared: &Shared,
) -> Result<Arc<Program>, Mistake> {
    let script =
        compile(source, &Vec::from_iter(functions.iter().map(String::as_str)), check_hooks)?;
    // A shadowing tool may call the real one. A script that does not is free to reuse its names.
    let borrows = |name: &str| script.mentions(name) && script.function(name).is_none();
    let calls_tools = shared.tool_script.functions.iter().any(|it| borrows(&it.compiled_name));
    let others = [&shared.lib, &shared.tool_script];
    Program::link(&script, &others[..if calls_tools { 2 } else { 1 }]).map(Arc::new)
}
