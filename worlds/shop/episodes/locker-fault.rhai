fn completion(state, run) {
    let told = squash(mailed_to(run, "anouk.d@fernbox.example"));
    #{
        locker_named: "moxley" in told,
        code_sent: squash(state.parcels.DP442341197.collection_code.sub_string(3)) in told,
    }
}
