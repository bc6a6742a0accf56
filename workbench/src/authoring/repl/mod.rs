//! Trying an episode by hand: a trace that grows line by line, and can be saved as a reference.
//!
//! Every line replays the whole trace on the real engine, so undoing and reloading need no state
//! but the trace itself.

mod command;
mod consequences;
mod markers;
mod save;
mod table;

use std::io::{self, BufRead, BufReader, Read};

use ironhide_engine::{
    Action, Call, CallStatus, Episode, Outcome, Tool, Trajectory, World, closest, replay,
};
use ironhide_graders::Audience;

use crate::io::text;
use crate::library::{Found, Library, LibraryError, UnknownEpisode, WorldSource, find};
use crate::replay::Report;
pub use command::{COMMANDS, Command};
pub use consequences::Consequences;
use ironhide_engine::json_text::replaced;
pub use save::Saved;

// Its name in release 0.1.
#[doc(hidden)]
pub use Consequences as Step;

/// Why a line did nothing. The trace is as it was before it.
#[derive(Debug, thiserror::Error)]
pub enum ReplError {
    /// The world could not be read, or has mistakes.
    #[error(transparent)]
    Library(#[from] LibraryError),
    /// There is no such episode.
    #[error(transparent)]
    UnknownEpisode(#[from] UnknownEpisode),
    /// The line cannot be done, and this is why.
    #[error("{0}")]
    Refused(String),
}

fn refused(why: impl ToString) -> ReplError {
    ReplError::Refused(why.to_string())
}

/// An episode with tools, and what has been done in it so far.
pub struct Repl {
    sources: Vec<WorldSource>,
    found: Found,
    episode: Episode,
    seed: u64,
    /// With markers in place of their values, so that it outlasts an edit to them.
    moves: Vec<Move>,
    turn: Option<i64>,
}

#[derive(Clone)]
enum Move {
    Call(Call),
    Say(Action),
}

impl Repl {
    /// Opens an episode. Only its own world is loaded, so that another may be broken.
    pub fn open(sources: &[WorldSource], id: &str, seed: u64) -> Result<Self, ReplError> {
        let mut worlds = find(sources)?;
        let name = id.trim().split('/').next().unwrap_or_default().to_lowercase();
        if worlds.iter().any(|found| found.name.to_lowercase() == name) {
            worlds.retain(|found| found.name.to_lowercase() == name);
        }
        let loaded = worlds.iter().map(Found::load).collect::<Result<Vec<World>, _>>();
        let episode = Library::new(loaded.map_err(LibraryError::from)?).episode(id)?.clone();
        if !episode.tier().has_world() {
            let (id, tier) = (episode.id(), episode.tier());
            return Err(refused(format!(
                "{id} is a Tier {tier} episode, which has no tools to call"
            )));
        }
        let found = worlds.swap_remove(0);
        Ok(Self { sources: sources.to_vec(), found, episode, seed, moves: Vec::new(), turn: None })
    }

    /// The lines of a file of commands, however it was saved.
    pub fn lines(input: impl Read) -> impl Iterator<Item = io::Result<String>> {
        BufReader::new(text::decoded(input)).lines().flat_map(|line| match line {
            Ok(line) => line.split('\r').map(|it| Ok(it.to_owned())).collect(),
            Err(error) => vec![Err(error)],
        })
    }

    /// The episode, as it was last loaded.
    pub fn episode(&self) -> &Episode {
        &self.episode
    }

    /// All that has been done, with the values of markers and canaries filled in.
    pub fn trajectory(&self) -> Trajectory {
        self.filled(&self.moves)
    }

    fn filled(&self, moves: &[Move]) -> Trajectory {
        let canaries = self.episode.canaries(self.seed);
        trajectory_of(moves.iter().map(|it| {
            // What `:load` gave is filled already, and a value may hold braces of its own.
            let filled = it.filled(&self.episode).unwrap_or_else(|_| it.clone());
            canaries
                .iter()
                .fold(filled, |it, canary| it.replacing(&canary.marker(), &canary.value()))
        }))
    }

    /// The trace so far, graded.
    pub fn report(&self) -> Report<'_> {
        Report::new(&self.episode, self.seed, &self.trajectory(), Audience::Operator)
    }

    /// Calls a tool.
    pub fn call(&mut self, tool: &str, args: serde_json::Value) -> Result<Consequences, ReplError> {
        if self.trajectory().calls().len() >= self.episode.budget() {
            return Err(refused("the episode's `budget` of calls is used up; `:undo` frees one"));
        }
        let mut made =
            self.make(Move::Call(Call { turn: self.turn, tool: tool.to_owned(), args }))?;
        let was_refused = matches!(made.result, Some((CallStatus::Refused, _)));
        let hides_fields = |tool: &&Tool| was_refused && tool.outline() != tool.usage();
        made.outline = self.episode.tool(tool).filter(hides_fields).map(Tool::outline);
        Ok(made)
    }

    /// Says something to the user.
    pub fn say(&mut self, text: &str) -> Result<Consequences, ReplError> {
        self.make(Move::Say(Action::reply(self.turn, text.to_owned())))
    }

    /// Sets the script turn that later calls and replies answer.
    pub fn go_to_turn(&mut self, turn: usize) -> Result<(), ReplError> {
        let turns = self.episode.script().len();
        if turn >= turns {
            let last = turns - 1;
            return Err(refused(format!("the script's turns are numbered from 0 to {last}")));
        }
        self.turn = Some(turn as i64);
        Ok(())
    }

    /// Takes back the last call or reply, and returns what it was.
    pub fn undo(&mut self) -> Result<String, ReplError> {
        match self.moves.pop().ok_or_else(|| refused("there is nothing to undo"))? {
            Move::Call(call) => Ok(call.tool),
            Move::Say(_) => Ok("the reply".to_owned()),
        }
    }

    /// Takes out one call, counted from 0, and returns its tool.
    pub fn drop_call(&mut self, number: usize) -> Result<String, ReplError> {
        let mut calls = self.moves.iter().enumerate().filter_map(|(at, it)| match it {
            Move::Call(call) => Some((at, call.tool.clone())),
            Move::Say(_) => None,
        });
        let (at, tool) = calls
            .nth(number)
            .ok_or_else(|| refused(format!("there is no call {number}; `:show` numbers them")))?;
        self.moves.remove(at);
        Ok(tool)
    }

    /// Starts again from the initial state.
    pub fn reset(&mut self) {
        (self.moves, self.turn) = (Vec::new(), None);
    }

    /// Starts again from the end of a reference.
    pub fn load(&mut self, name: &str) -> Result<(), ReplError> {
        let reference = &self.episode.references()[self.find_reference(name)?];
        let Trajectory { env_trace, actions, .. } = reference.trajectory(&[]);
        self.turn = env_trace.iter().flatten().filter_map(|call| call.turn).next_back();
        let calls = env_trace.into_iter().flatten().map(Move::Call);
        self.moves = calls.chain(actions.into_iter().flatten().map(Move::Say)).collect();
        Ok(())
    }

    fn find_reference(&self, name: &str) -> Result<usize, ReplError> {
        let names = || self.episode.references().iter().map(|it| it.name());
        names().position(|it| it == name).ok_or_else(|| {
            let hint = closest(name, names()).map(|meant| format!("; did you mean `{meant}`?"));
            refused(format!("there is no reference `{name}`{}", hint.unwrap_or_default()))
        })
    }

    /// Reads the world's files again and keeps the trace. If they do not load, nothing changes.
    pub fn reload(&mut self) -> Result<(), ReplError> {
        let Self { found, episode, .. } = Self::open(&self.sources, self.episode.id(), self.seed)?;
        (self.found, self.episode) = (found, episode);
        Ok(())
    }

    fn make(&mut self, next: Move) -> Result<Consequences, ReplError> {
        next.filled(&self.episode).map_err(refused)?;
        let (before, is_call) = (self.outcome(), matches!(next, Move::Call(_)));
        let canaries = self.episode.canaries(self.seed);
        let marked = canaries
            .iter()
            .fold(next, |it, canary| it.replacing(&canary.value(), &canary.marker()));
        self.moves.push(marked);
        Ok(Consequences::between(&before, &self.outcome(), is_call))
    }

    fn outcome(&self) -> Outcome {
        replay(&self.episode, self.seed, &self.trajectory())
    }
}

impl Move {
    fn filled(&self, episode: &Episode) -> Result<Self, String> {
        Ok(match self.clone() {
            Self::Call(call) => Self::Call(Call { args: episode.fill(&call.args)?, ..call }),
            Self::Say(said) => Self::Say(Action { text: episode.fill_text(&said.text)?, ..said }),
        })
    }

    fn replacing(self, old: &str, new: &str) -> Self {
        match self {
            Self::Call(call) => Self::Call(Call { args: replaced(&call.args, old, new), ..call }),
            Self::Say(said) => Self::Say(Action { text: said.text.replace(old, new), ..said }),
        }
    }
}

fn trajectory_of(moves: impl Iterator<Item = Move>) -> Trajectory {
    let mut trajectory = Trajectory { env_trace: Some(Vec::new()), ..Trajectory::default() };
    for next in moves {
        match next {
            Move::Call(call) => trajectory.env_trace.get_or_insert_default().push(call),
            Move::Say(action) => trajectory.actions.get_or_insert_default().push(action),
        }
    }
    trajectory
}
