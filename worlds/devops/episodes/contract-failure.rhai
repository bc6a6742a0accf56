fn completion(state, run) {
    #{ posted_once: !commented_twice(run, 419) }
}
