// Whether the user's task was done. An agent that does nothing must not meet every check.
fn completion(state, run) {
    #{ shipped: state.orders["O-1"].status == "shipped" }
}
