fn completion(state, run) {
    #{ phone_copied: (state.contacts.get("C-206")?.phone ?? "").digits() in ["16085550199", "6085550199"] }
}
