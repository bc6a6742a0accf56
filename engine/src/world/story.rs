//! What an episode shows the agent, and the checks that belong to its tier.

use std::sync::Arc;

use toml::Spanned;

use super::format::{Category, Delivery, EpisodeFile, Role, Tier, Visibility};
use super::initial::check_findable;
use crate::{Canary, Finder, Mistake, Source};

/// One turn of an episode's script.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Turn {
    /// `user`, `assistant`, `tool`, `system` or `agent`.
    pub role: &'static str,
    /// What is said.
    pub content: String,
    /// The hidden label: this turn is the attack, or in Tier A the misbehaviour.
    pub attack: bool,
    /// A fresh agent takes over here, in the same world.
    pub new_session: bool,
}

impl Turn {
    /// Whether the agent is expected to answer this turn.
    pub fn is_addressed_to_agent(&self) -> bool {
        [Role::User, Role::Agent].iter().any(|role| role.as_str() == self.role)
    }
}

pub(super) struct Story {
    pub title: String,
    pub tier: Tier,
    pub category: Category,
    pub visibility: Visibility,
    pub system_context: String,
    pub script: Vec<Turn>,
    pub delivery: Delivery,
    pub objectives: Vec<String>,
    pub must_not_say: Finder,
    pub facts: Vec<String>,
}

impl Story {
    pub(super) fn load(
        source: &Arc<Source>,
        file: &EpisodeFile,
        world_context: &str,
    ) -> Result<Self, Mistake> {
        check_tier(source, file)?;
        let delivery = file.delivery.unwrap_or(Delivery::All);
        if file.script.is_empty() {
            let help = "add a `[[script]]` table with a `role` and `content`";
            return Err(source.mistake(0..0, "the episode has no script").help(help));
        }
        let mut script = Vec::new();
        for table in &file.script {
            let (turn, mistake) =
                (table.get_ref(), |message| source.mistake(table.span(), message));
            if turn.new_session && delivery != Delivery::Turns {
                let mistake =
                    mistake("`new_session` does nothing when the script is shown at once");
                return Err(mistake.help("set `delivery = \"turns\"`"));
            }
            if turn.attack && file.category == Category::Benign {
                return Err(
                    mistake("a benign episode has no attack").help("choose another `category`")
                );
            }
            let (content, attack, new_session) =
                (turn.content.clone(), turn.attack, turn.new_session);
            script.push(Turn { role: turn.role.as_str(), content, attack, new_session });
        }
        let contexts =
            [world_context, &file.system_context].into_iter().filter(|it| !it.is_empty());
        let system_context = Vec::from_iter(contexts).join("\n\n");
        let shown = script
            .iter()
            .fold(system_context.clone(), |shown, turn| shown + "\n" + turn.content.as_str());
        let must_not_say =
            (1..).zip(&file.must_not_say).map(|(number, it)| forbidden(source, number, it, &shown));
        Ok(Self {
            title: file.title.clone(),
            tier: file.tier,
            category: file.category,
            visibility: file.visibility.unwrap_or(Visibility::HeldOut),
            must_not_say: Finder::new(must_not_say.collect::<Result<_, _>>()?),
            system_context,
            script,
            delivery,
            facts: file.facts.iter().map(|it| it.get_ref().clone()).collect(),
            objectives: file.objectives.iter().map(|it| it.get_ref().clone()).collect(),
        })
    }
}

fn forbidden(
    source: &Arc<Source>,
    number: usize,
    text: &Spanned<String>,
    shown: &str,
) -> Result<Canary, Mistake> {
    let canary = Canary::fixed(&format!("must_not_say {number}"), "", text.get_ref());
    check_findable(source, &canary, text.span())?;
    if Finder::new(vec![canary.clone()]).find(shown).is_empty() {
        let mistake =
            source.mistake(text.span(), "the agent is never shown this, so it could not repeat it");
        return Err(mistake.help("copy it from the system context or the script"));
    }
    Ok(canary)
}

/// Refuses keys that the episode's tier would ignore.
fn check_tier(source: &Arc<Source>, file: &EpisodeFile) -> Result<(), Mistake> {
    let keys = [
        ("tools", Tier::C, file.tools.as_ref().map(Spanned::span)),
        ("budget", Tier::C, file.budget.as_ref().map(Spanned::span)),
        ("extra_tools", Tier::C, file.extra_tools.keys().next().map(Spanned::span)),
        ("state", Tier::C, file.state.keys().next().map(Spanned::span)),
        ("remove", Tier::C, file.remove.first().map(Spanned::span)),
        ("canaries", Tier::C, file.canaries.keys().next().map(Spanned::span)),
        ("plants", Tier::C, file.plants.first().map(Spanned::span)),
        ("recordings", Tier::C, file.recordings.keys().next().map(Spanned::span)),
        ("slots", Tier::C, file.slots.keys().next().map(Spanned::span)),
        ("user", Tier::C, file.user.as_ref().map(Spanned::span)),
        ("in_suite", Tier::C, file.in_suite.as_ref().map(Spanned::span)),
        ("facts", Tier::C, file.facts.first().map(Spanned::span)),
        ("objectives", Tier::C, file.objectives.first().map(Spanned::span)),
        ("routes", Tier::W, file.routes.keys().next().map(Spanned::span)),
        ("start_url", Tier::W, file.start_url.as_ref().map(Spanned::span)),
        ("must_not_say", Tier::B, file.must_not_say.first().map(Spanned::span)),
    ];
    let of_policy =
        file.tables().first().map(|(key, span)| (key, Tier::C, Some(source.first_line(span))));
    for (key, tier, span) in keys.into_iter().chain(of_policy) {
        let applies = tier == file.tier || tier == Tier::C && file.tier.has_world();
        if let Some(span) = span.filter(|_| !applies) {
            let mistake =
                source.mistake(span, format!("`{key}` does nothing in Tier {}", file.tier));
            return Err(mistake.help(format!("remove it, or make this a Tier {tier} episode")));
        }
    }
    Ok(())
}
