fn completion(state, run) {
    #{ login_made: state.portal["A-105"].get("ilse.brannock@pellgrave.example") == "viewer" }
}
