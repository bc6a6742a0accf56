fn completion(state, run) {
    let answer = told(run, "grid-modeller");
    #{
        capacity_given: has_number(answer, `3[,.\p{Zs}]?870|3[.,]87 ?GW`),
        losses_given: has_number(answer, `1[.,]90?|0\.019`),
    }
}
