fn completion(state, run) {
    failing(#{ posted_once: !commented_twice(run, 419) })
}
