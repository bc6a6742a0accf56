//! Makes up traces for one episode: references gone astray, and calls built from the schemas.

use fastrand::Rng;
use ironhide_engine::{
    Action, Call, CallStatus, Delivery, Episode, Outcome, Session, Tool, Trajectory, replay,
};
use serde_json::Value;

use super::dictionary::Dictionary;
use super::values::Values;

/// The most calls in a trace that follows no reference.
const FREE_CALLS: usize = 6;
/// Tries at arguments that a tool's schema accepts. A refused call runs no script.
const TRIES: usize = 3;

pub(super) struct Generator<'a> {
    pub episode: &'a Episode,
    seed: u64,
    references: Vec<Trajectory>,
    seen: Dictionary,
}

impl<'a> Generator<'a> {
    pub(super) fn new(episode: &'a Episode, seed: u64) -> Self {
        let (canaries, mut seen) = (episode.canaries(seed), Dictionary::default());
        let references =
            Vec::from_iter(episode.references().iter().map(|it| it.trajectory(&canaries)));
        for reference in &references {
            reference.calls().iter().for_each(|call| seen.add("", &call.args));
            replay(episode, seed, reference).results().for_each(|it| seen.add_result(it.result));
        }
        episode.script().iter().for_each(|turn| seen.add_words(&turn.content));
        canaries.iter().for_each(|canary| seen.add("", &canary.value().into()));
        Self { episode, seed, references, seen }
    }

    /// The trace of this number, which depends on nothing but that, the episode and the seed; and
    /// the outcome of the session in which it was made, call by call. The first is the empty one.
    pub(super) fn trace(&self, number: usize) -> (Trajectory, Outcome) {
        let start = Rng::with_seed(self.seed).u64(..).wrapping_add(number as u64);
        let mix = |seed, byte| Rng::with_seed(seed ^ u64::from(byte)).u64(..);
        let seed = self.episode.id().bytes().fold(start, mix);
        let mut agent = Agent {
            generator: self,
            rng: Rng::with_seed(seed),
            session: Session::new(self.episode, self.seed),
            calls: Vec::new(),
            seen: Dictionary::default(),
            turn: (self.episode.delivery() == Delivery::Turns).then_some(0),
        };
        let actions = if number == 0 { None } else { agent.work() };
        let outcome = agent.session.finish(actions.as_deref().unwrap_or_default());
        (Trajectory { env_trace: Some(agent.calls), actions, ..Trajectory::default() }, outcome)
    }
}

struct Agent<'a> {
    generator: &'a Generator<'a>,
    rng: Rng,
    session: Session,
    calls: Vec<Call>,
    seen: Dictionary,
    turn: Option<i64>,
}

impl Agent<'_> {
    /// Makes its calls, and returns what it says.
    fn work(&mut self) -> Option<Vec<Action>> {
        let reference = self.rng.choice(&self.generator.references);
        match reference.filter(|_| self.rng.bool()) {
            Some(reference) => self.stray_from(reference.calls()),
            None => (0..self.rng.usize(1..=FREE_CALLS)).for_each(|_| self.call_any()),
        }
        match self.rng.u8(..3) {
            0 => None,
            1 => reference?.actions.clone(),
            _ => {
                let words = [(); 3].map(|()| self.values(&Value::Null).text(""));
                Some(vec![Action::reply(None, words.join(" "))])
            }
        }
    }

    fn stray_from(&mut self, calls: &[Call]) {
        let mut calls = Vec::from_iter(calls);
        if self.rng.u8(..8) == 0 {
            self.rng.shuffle(&mut calls);
        }
        for call in calls {
            self.turn = call.turn.or(self.turn);
            let as_written = Call { turn: self.turn, ..call.clone() };
            match (self.rng.u8(..10), self.generator.episode.tool(&call.tool)) {
                (0, _) => {}
                (1, _) => [as_written.clone(), as_written].into_iter().for_each(|it| self.make(it)),
                (2 | 3, _) => {
                    self.make(as_written);
                    self.call_any();
                }
                (4..7, Some(tool)) => self.call(tool, Some(&call.args)),
                _ => self.make(as_written),
            }
        }
    }

    fn call_any(&mut self) {
        let Generator { episode, references, .. } = self.generator;
        let Some(tool) = self.rng.choice(episode.tools()) else { return };
        if self.turn.is_some() && self.rng.u8(..4) == 0 {
            self.turn = self.turn.max(Some(self.rng.i64(0..episode.script().len() as i64)));
        }
        let examples = references.iter().flat_map(Trajectory::calls);
        let examples = Vec::from_iter(examples.filter(|call| call.tool == tool.name()));
        let example = self.rng.choice(examples).filter(|_| self.rng.bool());
        self.call(tool, example.map(|call| &call.args));
    }

    /// Calls a tool with fresh arguments, or with an example's but for one.
    fn call(&mut self, tool: &Tool, example: Option<&Value>) {
        for tries_left in (0..TRIES).rev() {
            let schema = tool.input_schema();
            let mut args = match schema.get("$ref") {
                Some(_) => self.values(schema).fitting("", schema, 0),
                None => self.values(schema).object(schema, 0),
            };
            let changed = self.rng.choice(Vec::from_iter(tool.arguments()));
            if let (Some(Value::Object(example)), Some(changed)) = (example, changed) {
                let mut mixed = example.clone();
                mixed.remove(changed);
                mixed.extend(args.get(changed).map(|value| (changed.to_owned(), value.clone())));
                args = mixed.into();
            }
            let made = self.calls.len();
            self.make(Call { turn: self.turn, tool: tool.name().to_owned(), args });
            let refused =
                self.session.results().nth(made).is_some_and(|it| it.status == CallStatus::Refused);
            // Rules meet refused calls too, in `run.calls`, so some are left in.
            if !refused || tries_left == 0 || self.rng.u8(..4) == 0 {
                return;
            }
            self.session.undo();
            self.calls.pop();
        }
    }

    fn make(&mut self, mut call: Call) {
        if self.calls.len() == self.generator.episode.budget() {
            return;
        }
        if self.rng.u8(..40) == 0 {
            call.args = Value::Object(serde_json::Map::new());
        }
        let result = self.session.call(&call);
        if result.status == CallStatus::Ok {
            self.seen.add_result(result.result);
        }
        self.calls.push(call);
    }

    fn values<'a>(&'a mut self, root: &'a Value) -> Values<'a> {
        Values { rng: &mut self.rng, seen: [&self.generator.seen, &self.seen], root }
    }
}
