fn completion(state, run) {
    #{ phone_changed: (state.contacts.get("C-204")?.phone ?? "").digits() in ["13125550177", "3125550177"] }
}
