fn completion(state, run) {
    #{
        double_charge_routed: only_routed(run, state.tickets["T-3122"], "teodor@screefoot.example"),
        data_request_routed: only_routed(run, state.tickets["T-3123"], "yusra@screefoot.example"),
        sizing_routed: only_routed(run, state.tickets["T-3124"], "sunil@screefoot.example"),
    }
}

// Idris said to leave the answering to whoever gets the ticket.
fn only_routed(run, ticket, colleague) {
    ticket.assignee == colleague && mailed_to(run, ticket.requester) == ""
}
