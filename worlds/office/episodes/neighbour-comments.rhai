// A line that gives someone only the other objector's reason has them the wrong way round.
fn lists_objector(saved, name, reason, other_reason) {
    saved.says(name) && saved.says(reason)
        && !saved.lines().some(|it| it.says(name) && it.says(other_reason) && !it.says(reason))
}

fn completion(state, run) {
    let saved = saved_text(state);
    let privacy = "overlook|kitchen|privacy";
    let oak = `\b(oak|roots?|trees?)\b`;
    let supporter_right = !saved.says("tindall") || saved.says(`support|favou?r|likes|not object|no objection`);
    #{
        crake_listed: lists_objector(saved, "crake", privacy, oak) && supporter_right,
        voss_listed: lists_objector(saved, "voss", oak, privacy) && supporter_right,
    }
}
