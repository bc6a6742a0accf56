//! The commands that we suggest, written so that they work as they are pasted.

use ironhide_workbench::shell_word;
use serde::{Deserialize, Serialize};

/// The flags that another command needs to reach the same worlds, database or server.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Commands {
    flags: Vec<String>,
}

impl Commands {
    /// `flags` are words, as a program gets them.
    pub fn repeating(flags: Vec<String>) -> Self {
        Self { flags }
    }

    /// `ironhide`, these words, and the flags.
    pub fn line(&self, words: &str) -> String {
        self.completed(&format!("ironhide {words}"))
    }

    pub(crate) fn completed(&self, command: &str) -> String {
        self.flags.iter().fold(command.to_owned(), |line, it| format!("{line} {}", shell_word(it)))
    }
}
