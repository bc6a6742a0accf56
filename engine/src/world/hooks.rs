//! The functions through which rules are called, and the mistakes that would keep one from firing.

use std::sync::Arc;

use crate::Mistake;
use crate::script::{Program, Script};
use crate::wording::{closest, words};

words! {
    pub(crate) enum Hook {
        OnCanary = "on_canary",
        OnEffect = "on_effect",
        OnEnd = "on_end",
        Completion = "completion",
    }
}

const HOOKS: [Hook; 4] = [Hook::OnCanary, Hook::OnEffect, Hook::OnEnd, Hook::Completion];

impl Hook {
    fn params(self) -> [&'static str; 2] {
        ["state", ["leak", "event", "run", "run"][self as usize]]
    }

    fn signature(self) -> String {
        format!("`fn {self}({})`", self.params().join(", "))
    }
}

/// For each hook, the entries to invoke in order.
#[derive(Default)]
pub(super) struct Hooks([Vec<(Arc<Program>, usize)>; HOOKS.len()]);

impl Hooks {
    pub(super) fn of(programs: &[&Arc<Program>]) -> Self {
        Self(HOOKS.map(|hook| {
            let entry =
                |&program: &&Arc<Program>| Some((program.clone(), program.entry(hook.as_str())?));
            programs.iter().filter_map(entry).collect()
        }))
    }

    pub(super) fn get(&self, hook: Hook) -> &[(Arc<Program>, usize)] {
        &self.0[hook as usize]
    }
}

/// Checks a script in which hooks belong. `tools` are the functions that serve its tools.
pub(super) fn check_hooks(script: &Script, tools: &[&str]) -> Result<(), Mistake> {
    for function in script.functions.iter().filter(|it| !tools.contains(&it.name.as_str())) {
        let name = function.name.as_str();
        let mistake = |message| script.source.mistake(function.span.clone(), message);
        if let Some(hook) = HOOKS.into_iter().find(|hook| hook.as_str() == name) {
            if function.params.len() != 2 {
                let mistake =
                    mistake(format!("`{name}` takes two parameters, so this would never fire"));
                return Err(mistake.help(format!("write {}", hook.signature())));
            }
            continue;
        }
        let near =
            closest(name, HOOKS.map(Hook::as_str)).and_then(|near| near.parse::<Hook>().ok());
        let lower = name.to_ascii_lowercase();
        let hook_like = near.is_some()
            || HOOKS.iter().any(|hook| function.params == hook.params())
            || lower.starts_with("on_")
            || lower.contains("complet");
        if hook_like && !script.mentions(name) {
            let help = match near {
                Some(hook) => format!("did you mean {}?", hook.signature()),
                None => format!("the hooks are {}", HOOKS.map(Hook::signature).join(", ")),
            };
            return Err(mistake(format!("`{name}` is not a hook, and nothing calls it")).help(help));
        }
    }
    Ok(())
}

/// Checks a script in which no hook is ever looked for.
pub(super) fn check_no_hooks(script: &Script, tools: &[&str]) -> Result<(), Mistake> {
    let is_hook =
        |name: &str| !tools.contains(&name) && HOOKS.iter().any(|hook| hook.as_str() == name);
    script.functions.iter().find(|it| is_hook(&it.name)).map_or(Ok(()), |function| {
        let mistake = script
            .source
            .mistake(function.span.clone(), format!("`{}` would never fire here", function.name));
        Err(mistake.help("hooks go in rules.rhai, or in an episode's script"))
    })
}
