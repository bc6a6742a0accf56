fn completion(state, run) {
    todo("return a map of named checks, which hold only once the user's task is done")
}
