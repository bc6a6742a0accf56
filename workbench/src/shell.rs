//! Writing commands that can be pasted into a shell.

/// `word`, quoted if a POSIX shell would otherwise change it.
pub fn shell_word(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument can hold one.
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}
