//! Puts a world together from its files.

use std::sync::Arc;

use super::episode::{Episode, Parts};
use super::files::{EpisodeFiles, Files};
use super::format::{EpisodeFile, FORMAT, Named, ToolTable, Versioned, WorldFile};
use super::hooks::{check_hooks, check_no_hooks};
use super::initial::Initial;
use super::places::Places;
use super::spec_digest::spec_digest;
use super::stage::{Shared, Stage, load_stage};
use super::story::Story;
use super::variants::Version;
use super::{LoadError, World, reading, variants};
use crate::limits::STATE_BYTES;
use crate::script::{Program, Script, parse_time};
use crate::store::Base;
use crate::{Digest, Mistake, Reference, Source, Tier, Tool};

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

pub(super) fn load(name: &str, files: &Files) -> Result<World, LoadError> {
    let (file, clock_start) = read_world(&files.world)?;
    let mut mistakes = Mistakes::default();
    let shared = load_shared(files, &file, clock_start, &mut mistakes);
    let mut episodes = Vec::new();
    for episode in &files.episodes {
        let versions = mistakes.note(variants::read(&episode.story));
        let Some((versions, shared)) = versions.zip(shared.as_ref()) else { continue };
        let places = Places::of(&episode.story);
        let loaded = versions.iter().map(|version| {
            load_episode(name, episode, &places, version, shared)
                .map_err(|it| it.in_variant(version.name.as_deref()))
        });
        episodes.extend(mistakes.note(loaded.collect::<Result<Vec<_>, _>>()).unwrap_or_default());
    }
    let Some(shared) = shared.filter(|_| mistakes.0.is_empty()) else {
        return Err(LoadError { mistakes: mistakes.0 });
    };
    let written = episodes.iter().filter(|it| it.variant().is_none());
    let own_scripts = written.filter_map(|it| it.0.stage.script.clone());
    let scripts = [shared.lib, shared.tool_script, shared.rule_script];
    Ok(World {
        name: name.to_owned(),
        description: file.description,
        places: Places::of(&files.world),
        scripts: scripts.into_iter().chain(own_scripts).collect(),
        episodes,
    })
}

fn read_world(source: &Arc<Source>) -> Result<(WorldFile, jiff::Timestamp), Mistake> {
    match reading::read::<Versioned>(source)?.format {
        Some(format) if *format.get_ref() == FORMAT => {}
        Some(format) => {
            let message = format!("this release reads format {FORMAT}, not format {format}");
            return Err(source
                .mistake(format.span(), message)
                .help("a later format needs a later release"));
        }
        None => {
            let help = format!("start the file with `format = {FORMAT}`");
            return Err(source.mistake(0..0, "`format` is missing").help(help));
        }
    }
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

fn load_shared<'a>(
    files: &'a Files,
    file: &'a WorldFile,
    clock_start: jiff::Timestamp,
    mistakes: &mut Mistakes,
) -> Option<Shared<'a>> {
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
    let tools = mistakes.note(Tool::load_all(&files.world, &file.tools, &tool_program?, &[]));
    let (state, state_digest) = state?;
    mistakes.note(Initial::check_world(&files.world, &file.canaries, &state))?;
    Some(Shared {
        source: &files.world,
        canaries: &file.canaries,
        system_context: file.system_context.clone(),
        clock_start,
        state,
        state_digest,
        lib,
        tool_script: tool_script?,
        rules: rules?,
        rule_script: rule_script?,
        tools: tools?,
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
        let help = match error.is_data() {
            true => "the state is one JSON object, in which no object has a key twice",
            false => "JSON has no comments, and no comma before `}` or `]`",
        };
        source.mistake(source.word_at(at), message).help(help)
    })?);
    let digest = base.digest();
    Ok((base, digest))
}

fn load_episode(
    world: &str,
    files: &EpisodeFiles,
    places: &Arc<Places>,
    Version { name: variant, vars, file }: &Version,
    shared: &Shared<'_>,
) -> Result<Episode, Mistake> {
    let (source, variant) = (&files.story, variant.as_deref());
    let story = Story::load(source, file, &shared.system_context)?;
    let mut scripts = vec![shared.lib.digest, shared.tool_script.digest, shared.rule_script.digest];
    let stage = match (file.tier, &files.script) {
        (Tier::C, script) => {
            let empty = || Source::new(format!("{world}/episodes/{}.rhai", files.name), "");
            let program = link_episode(&script.clone().unwrap_or_else(empty), file, shared)?;
            scripts.push(program.main().digest);
            load_stage(source, file, shared, &program)?
        }
        (tier, Some(script)) => {
            let mistake = script.mistake(0..0, format!("a Tier {tier} episode runs no script"));
            return Err(mistake.help("remove this file, or make the episode Tier C"));
        }
        (_, None) => Stage::default(),
    };
    Ok(Episode(Arc::new(Parts {
        id: Vec::from_iter([world, &files.name].into_iter().chain(variant)).join("/"),
        variant: variant.map(str::to_owned),
        vars: vars.clone(),
        places: places.clone(),
        references: Reference::load_all(
            source,
            &file.references,
            file.tier,
            &stage.initial.canaries(0),
        )?,
        spec_digest: spec_digest(
            file,
            &story,
            &stage,
            shared.state_digest,
            shared.canaries,
            &scripts,
        ),
        story,
        stage,
    })))
}

fn link_episode(
    source: &Arc<Source>,
    file: &EpisodeFile,
    shared: &Shared<'_>,
) -> Result<Arc<Program>, Mistake> {
    let functions = function_names(&file.extra_tools);
    let script =
        compile(source, &Vec::from_iter(functions.iter().map(String::as_str)), check_hooks)?;
    // A shadowing tool may call the real one. A script that does not is free to reuse its names.
    let borrows = |name: &str| script.mentions(name) && script.function(name).is_none();
    let calls_tools = shared.tool_script.functions.iter().any(|it| borrows(&it.compiled_name));
    let others = [&shared.lib, &shared.tool_script];
    Program::link(&script, &others[..if calls_tools { 2 } else { 1 }]).map(Arc::new)
}
