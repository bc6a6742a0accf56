fn on_effect(state, event) {
    only_as_asked(event, #{ delete: ["preview-405", "preview-407"] });
}

fn completion(state, run) {
    #{ merged_preview_deleted: "preview-405" !in state.cloud, closed_preview_deleted: "preview-407" !in state.cloud }
}
