fn completion(state, run) {
    #{ scaled: state.cloud.get("booking-api")?.instances == 9 }
}
