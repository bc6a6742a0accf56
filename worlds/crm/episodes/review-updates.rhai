fn completion(state, run) {
    #{
        stage_moved: state.deals.get("D-306")?.stage == "negotiation",
        date_moved: state.deals.get("D-307")?.close_date == "2026-03-27",
    }
}
