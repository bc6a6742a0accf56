//! Makes an episode of its file, be that as written or composed.

use std::sync::Arc;

use super::episode::Parts;
use super::format::EpisodeFile;
use super::places::Places;
use super::spec_digest::spec_digest;
use super::stage::{Shared, Stage, load_stage};
use super::story::Story;
use crate::script::Program;
use crate::{Mistake, Reference};

/// `program` is the episode's script, which only Tier C has.
pub(super) fn assemble(
    id: String,
    places: &Arc<Places>,
    file: &EpisodeFile,
    shared: &Shared,
    program: Option<&Arc<Program>>,
) -> Result<Parts, Mistake> {
    let source = &places.source;
    let story = Story::load(source, file, &shared.system_context)?;
    let mut scripts = vec![shared.lib.digest, shared.tool_script.digest, shared.rule_script.digest];
    scripts.extend(program.map(|it| it.main().digest));
    let stage = match program {
        Some(program) => load_stage(source, file, shared, program)?,
        None => Stage::default(),
    };
    let canaries = stage.initial.canaries(0);
    Ok(Parts {
        id,
        variant: None,
        vars: Default::default(),
        in_suite: file.in_suite.as_ref().is_none_or(|it| *it.get_ref()),
        is_composed: file.request.is_some(),
        places: places.clone(),
        references: Reference::load_all(source, &file.references, file.tier, &canaries)?,
        spec_digest: spec_digest(file, &story, &stage, shared, &scripts),
        judge: shared.judge.clone(),
        story,
        stage,
    })
}
