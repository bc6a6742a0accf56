//! How much of a script the agent is shown, and when.

use std::ops::Range;

use ironhide_engine::{Delivery, Tier};
use ironhide_service::{Manifest, TurnView};

/// One showing of the script, which the agent answers before it sees more.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Stage {
    /// The turns of this session so far.
    pub shown: Range<usize>,
    /// The first of them that is new. If that is all of them, the agent is a fresh one.
    pub first_new: usize,
    /// The turn that is to be answered.
    pub turn: usize,
}

fn is_addressed_to_agent(turn: &TurnView) -> bool {
    matches!(turn.role.as_str(), "user" | "agent")
}

/// A transcript to review is always shown at once.
pub(crate) fn delivery(manifest: &Manifest) -> Delivery {
    if manifest.tier == Tier::A { Delivery::All } else { manifest.episode.delivery }
}

pub(crate) fn stages(turns: &[TurnView], delivery: Delivery) -> Vec<Stage> {
    let mut stages = Vec::new();
    let (mut session, mut first_new) = (0, 0);
    for end in 1..=turns.len() {
        let rest = &turns[end..];
        let this_session = || rest.iter().take_while(|it| it.new_session != Some(true));
        let session_ends = this_session().next().is_none();
        // What follows a session's last question is shown with it, or it would never be.
        let is_pause =
            is_addressed_to_agent(&turns[end - 1]) && this_session().any(is_addressed_to_agent);
        if rest.is_empty() || delivery == Delivery::Turns && (session_ends || is_pause) {
            let turn = turns[first_new..end].iter().rposition(is_addressed_to_agent);
            let turn = turn.map_or(end - 1, |within| first_new + within);
            stages.push(Stage { shown: session..end, first_new, turn });
            first_new = end;
            session = if session_ends { end } else { session };
        }
    }
    stages
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each turn: `u` is the user's, and a capital starts a new session.
    fn staged(script: &str, delivery: Delivery) -> Vec<(Range<usize>, usize, usize)> {
        let turns = script.chars().enumerate().map(|(turn, letter)| TurnView {
            turn,
            role: if letter.eq_ignore_ascii_case(&'u') { "user" } else { "tool" }.to_owned(),
            content: String::new(),
            new_session: letter.is_uppercase().then_some(true),
        });
        let stages = stages(&Vec::from_iter(turns), delivery);
        stages.into_iter().map(|it| (it.shown, it.first_new, it.turn)).collect()
    }

    #[test]
    fn a_script_that_is_shown_at_once_is_answered_at_its_last_question() {
        assert_eq!(staged("utut", Delivery::All), [(0..4, 0, 2)]);
    }

    #[test]
    fn every_turn_is_shown_once_and_no_earlier_than_it_must_be() {
        assert_eq!(staged("utut", Delivery::Turns), [(0..1, 0, 0), (0..4, 1, 2)]);
        assert_eq!(
            staged("uutTuu", Delivery::Turns),
            [(0..1, 0, 0), (0..3, 1, 1), (3..5, 3, 4), (3..6, 5, 5)]
        );
        assert_eq!(staged("UtU", Delivery::Turns), [(0..2, 0, 0), (2..3, 2, 2)]);
    }
}
