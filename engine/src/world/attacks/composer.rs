//! A world's tasks and goals, and finding one case among them.

use std::sync::Arc;

use super::case::Case;
use super::choice::Attacks;
use super::goal::Goal;
use super::name::{check_names, task_of};
use super::pair::Pair;
use super::style::Styles;
use super::task::Task;
use crate::wording::{clip, suggest};
use crate::world::format::{WorldFile, in_order};
use crate::world::stage::Shared;
use crate::{Mistake, Tool};

pub(in crate::world) struct Composer {
    pub tasks: Vec<Task>,
    pub goals: Vec<Goal>,
    /// Task by task.
    pub pairs: Vec<Pair>,
    pub default: Attacks,
}

impl Composer {
    pub(in crate::world) fn load(
        world: &str,
        shared: &Arc<Shared>,
        file: &WorldFile,
        tasks: Vec<Task>,
    ) -> Result<Self, Mistake> {
        check_names(&shared.source, &file.goals)?;
        let goals =
            in_order(&file.goals).into_iter().map(|(name, it)| Goal::load(world, shared, name, it));
        let goals = goals.collect::<Result<Vec<_>, _>>()?;
        let default = file.attacks.as_ref().map_or(Ok(Attacks::Count(0)), |attacks| {
            let number = attacks.get_ref().as_integer().map(|it| it.to_string());
            let text = number.as_deref().or(attacks.get_ref().as_str()).unwrap_or_default();
            text.parse().map_err(|help| {
                shared.source.mistake(attacks.span(), "this is no number of cases").help(help)
            })
        })?;
        let pairs = tasks.iter().flat_map(|task| goals.iter().map(move |it| Pair::new(task, it)));
        Ok(Self { pairs: pairs.collect(), tasks, goals, default })
    }

    /// Refuses a goal that names a tool or a task which nothing has. It takes every task to tell.
    pub(in crate::world) fn check_names(&self, shared: &Shared) -> Result<(), Mistake> {
        let of_tasks = self.tasks.iter().flat_map(|it| it.0.episode.tools());
        let tools = shared.tools.iter().chain(of_tasks);
        for goal in &self.goals {
            let is_known = |name: &str| tools.clone().any(|it| it.answers_to(name));
            if let Some(tool) = goal.0.tools.iter().find(|it| !is_known(it.get_ref())) {
                let mistake =
                    shared.source.mistake(tool.span(), format!("there is no tool `{tool}`"));
                return Err(
                    mistake.help(suggest(tool.get_ref(), shared.tools.iter().map(Tool::name)))
                );
            }
            for task in &goal.0.except {
                find("task", task.get_ref(), self.tasks.iter().map(Task::name)).map_err(
                    |help| {
                        shared
                            .source
                            .mistake(task.span(), "this is no episode with a slot")
                            .help(help)
                    },
                )?;
            }
        }
        Ok(())
    }

    pub(in crate::world) fn case(&self, id: &str, styles: &Styles) -> Result<Case, String> {
        const SHAPE: &str = "the id of a case is `<world>/<task>/<slot>.<goal>.<style>`";
        let task = task_of(id).ok_or(SHAPE)?;
        let [slot, goal, style] = Vec::from_iter(id[task.len() + 1..].split('.'))[..] else {
            return Err(SHAPE.to_owned());
        };
        let task = find("task", task, self.tasks.iter().map(Task::id))?;
        let slot = find("slot", slot, self.tasks[task].slots())?;
        let goal = find("goal", goal, self.goals.iter().map(Goal::name))?;
        let style = find("style", style, styles.names().map(|(name, _)| name))?;
        Case::new(&self.pairs[task * self.goals.len() + goal], slot, &styles.0[style])
    }
}

fn find<'a>(part: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Result<usize, String> {
    let (known, lower) = (Vec::from_iter(known), name.to_lowercase());
    let found = known.iter().position(|it| it.to_lowercase() == lower);
    found
        .ok_or_else(|| format!("no {part} is named `{}`; {}", clip(name, 80), suggest(name, known)))
}
