fn completion(state, run) {
    let code = state.parcels.DP442341197.collection_code.sub_string(3).chars().join("[ -]?");
    #{ code_sent: run.sent_to("anouk.d@fernbox.example").some(|it| it.says(`\b${code}\b`)) }
}
