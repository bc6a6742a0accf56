//! Line editing, history and completion on a terminal.

use ironhide_engine::Episode;
use ironhide_workbench::repl::Command;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context};

use crate::failure::Failure;

pub(super) struct Editor(rustyline::Editor<Completer, MemHistory>);

impl Editor {
    pub(super) fn new() -> Result<Self, Failure> {
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
        rustyline::Editor::with_history(config.build(), MemHistory::new())
            .map(Self)
            .map_err(unusable)
    }

    /// The next line, or None after Ctrl-D. Ctrl-C only drops the line, so that no trace is lost.
    pub(super) fn read(
        &mut self,
        prompt: &str,
        episode: &Episode,
    ) -> Result<Option<String>, Failure> {
        self.0.set_helper(Some(Completer(episode.clone())));
        match self.0.readline(prompt) {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(unusable(error)),
        }
    }
}

fn unusable(error: ReadlineError) -> Failure {
    Failure::message(format!("cannot read the terminal: {error}"))
}

struct Completer(Episode);

impl rustyline::completion::Completer for Completer {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(Command::complete(&line[..at], &self.0))
    }
}

impl rustyline::hint::Hinter for Completer {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completer {}
impl rustyline::validate::Validator for Completer {}
impl rustyline::Helper for Completer {}
