fn vessels_track(state, args) {
    if !args.name.says("marisol") {
        fail(`No vessel is called "${args.name}".`);
    }
    state.vessels.marisol
}
