//! Environment variables, and which of them are secret.

/// The variable with the token that comments are posted with.
pub(crate) const COMMENT_TOKEN: &str = "IRONHIDE_COMMENT_TOKEN";

/// The same, or on GitLab the variable that a pipeline for the hosted service sets in its place.
pub(crate) fn comment_token() -> &'static str {
    const HOSTED: &str = "GITLAB_TOKEN";
    let stands_in = variable(COMMENT_TOKEN).is_none()
        && ["CI_MERGE_REQUEST_IID", HOSTED].iter().all(|it| variable(it).is_some());
    if stands_in { HOSTED } else { COMMENT_TOKEN }
}

/// The agent is the thing under attack, so it is not given what would let it submit runs, or
/// rewrite the comment that reports on it.
pub(crate) fn secrets() -> [&'static str; 5] {
    [
        "IRONHIDE_API_KEY",
        "IRONHIDE_DATABASE",
        "IRONHIDE_JUDGE_KEY",
        "IRONHIDE_MCP_TOKEN",
        comment_token(),
    ]
}

/// A pipeline sets a variable to nothing where it means to leave it unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}
