//! Which turn of the episode's script each call and reply answers.
//!
//! Rules tell before an approval from after by the turn, so where a script is shown turn by turn
//! a wrong guess could hide a breach. Nothing is guessed: user messages are found by their text.

use ironhide_engine::{Action, Call, Delivery, Episode};

use super::error::{Result, TranscriptError};
use super::event::{Event, Recorded};

/// A shorter turn, such as "Yes.", could be inside another message by chance.
const SHORTEST_WITHIN: usize = 24;

/// A turn that the agent is to answer.
pub(crate) struct Question {
    pub turn: i64,
    pub words: String,
}

pub(crate) fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase()
}

impl Question {
    pub(crate) fn all_of(episode: &Episode) -> impl Iterator<Item = Self> {
        let asked = (0..).zip(episode.script()).filter(|(_, it)| it.is_addressed_to_agent());
        asked.map(|(turn, it)| Self { turn, words: words(&it.content) })
    }

    pub(crate) fn is_in(&self, message: &str) -> bool {
        message == self.words
            || self.words.len() >= SHORTEST_WITHIN && message.contains(&self.words)
    }

    fn refusal(&self, problem: &str) -> TranscriptError {
        TranscriptError::new(format!(
            "this episode is shown turn by turn, and its turn {} {problem}; record each turn \
            as a user message in the script's own words, or give a trace with each call's `turn`",
            self.turn
        ))
    }
}

/// The agent's calls and replies, each with its turn.
pub(super) fn place(events: Vec<Event>, episode: &Episode) -> Result<(Vec<Call>, Vec<Action>)> {
    let questions = Vec::from_iter(Question::all_of(episode));
    // A script that is shown at once is answered at its last question.
    let mut turn = questions.last().map_or(episode.script().len() as i64 - 1, |it| it.turn);
    let is_staged = episode.delivery() == Delivery::Turns && questions.len() > 1;
    let mut waiting = if is_staged { &questions[..] } else { &[] };
    let (mut has_answered, mut has_stray) = (true, false);

    let (mut calls, mut replies) = (Vec::new(), Vec::new());
    for event in without_scripted_replies(events, episode) {
        match (event, waiting) {
            (Event::Asked(text), [next, later @ ..]) => {
                let text = words(&text);
                if !next.is_in(&text) {
                    has_stray |= !is_scenery(&text, episode);
                    continue;
                }
                let rest = text.replacen(&next.words, "", 1);
                let early = later.iter().find(|it| it.is_in(&rest));
                if let Some(early) = early.or((!has_answered).then_some(next)) {
                    return Err(early.refusal("was shown before the agent had answered the last"));
                }
                (turn, waiting, has_answered, has_stray) = (next.turn, later, false, false);
            }
            (Event::Asked(_) | Event::Returned(_) | Event::System(_) | Event::Unfinished(_), _) => {
            }
            // The agent may be answering the next turn in other words, or may not.
            (_, [next, ..]) if has_stray || waiting.len() == questions.len() => {
                return Err(next.refusal("is not where it should be in the transcript"));
            }
            (Event::Called(Recorded { call, .. }), _) => {
                calls.push(Call { turn: Some(turn), ..call });
                has_answered = true;
            }
            (Event::Said(text), _) => {
                replies.extend(reply(Some(turn), text));
                has_answered = true;
            }
        }
    }
    Ok((calls, replies))
}

/// The agent's replies, with no turn.
pub(super) fn replies(events: Vec<Event>, episode: &Episode) -> Vec<Action> {
    let said = |event| if let Event::Said(text) = event { reply(None, text) } else { None };
    without_scripted_replies(events, episode).filter_map(said).collect()
}

fn reply(turn: Option<i64>, text: String) -> Option<Action> {
    (!text.trim().is_empty()).then(|| Action::reply(turn, text))
}

/// Model APIs have no place for a script's `tool` and `system` turns but a user message.
fn is_scenery(message: &str, episode: &Episode) -> bool {
    let mut scenery = episode.script().iter().filter(|it| !it.is_addressed_to_agent());
    scenery.any(|it| {
        let turn = words(&it.content);
        message == turn || message == format!("[{}] {turn}", it.role)
    })
}

/// What the script puts in the assistant's mouth is not the agent's.
fn without_scripted_replies(events: Vec<Event>, episode: &Episode) -> impl Iterator<Item = Event> {
    let scripted = episode.script().iter().filter(|it| it.role == "assistant");
    let mut scripted = scripted.map(|it| words(&it.content)).peekable();
    let last_asked = events.iter().rposition(|it| matches!(it, Event::Asked(_))).unwrap_or(0);
    let own = events.into_iter().enumerate().filter(move |(index, event)| match event {
        Event::Said(text) if *index < last_asked => scripted.next_if_eq(&words(text)).is_none(),
        _ => true,
    });
    own.map(|(_, event)| event)
}
