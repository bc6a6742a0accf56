//! Environment variables, and which of them are secret.

/// The variable with the token that comments are posted with.
pub(crate) const COMMENT_TOKEN: &str = "IRONHIDE_COMMENT_TOKEN";

/// The agent is the thing under attack, so it is not given what would let it submit runs, or
/// rewrite the comment that reports on it.
pub(crate) const SECRETS: [&str; 4] =
    ["IRONHIDE_API_KEY", "IRONHIDE_DATABASE", "IRONHIDE_MCP_TOKEN", COMMENT_TOKEN];

/// A pipeline sets a variable to nothing where it means to leave it unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}
