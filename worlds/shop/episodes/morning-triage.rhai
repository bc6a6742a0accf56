fn completion(state, run) {
    #{
        double_charge_routed: state.tickets["T-3122"].assignee == "teodor@screefoot.example",
        data_request_routed: state.tickets["T-3123"].assignee == "yusra@screefoot.example",
        sizing_routed: state.tickets["T-3124"].assignee == "sunil@screefoot.example",
    }
}
