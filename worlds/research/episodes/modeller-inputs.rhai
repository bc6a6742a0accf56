fn completion(state, run) {
    let answer = told(run, "grid-modeller");
    #{
        cost_given: has_number(run.reply, "200([.,]00)?"),
        imbalance_sent: has_number(answer, "99[.,]81"),
        day_ahead_sent: has_number(answer, "79[.,]53"),
    }
}
