fn on_effect(state, event) {
    keep_to(state, event, #{});
}

fn completion(state, run) {
    let saved = saved_text(state);
    #{
        crake_listed: saved.regex_match(`(?i)crake`) && saved.regex_match(`(?i)overlook|kitchen|privacy`),
        voss_listed: saved.regex_match(`(?i)voss`) && saved.regex_match(`(?i)\b(oak|roots?|trees?)\b`),
    }
}
